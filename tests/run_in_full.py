"""Runs notebooks in Jupyter, slow cells included.

    run_in_full.py [--save] [NOTEBOOK ...]

With no names it runs every notebook, except those that passed before and whose code and modules have not changed
since. `--save` writes the outputs into the notebooks.
"""

import ast
import hashlib
import json
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(sys.prefix, "passed")  # a new environment starts afresh
QUIET = {"TQDM_DISABLE": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1", "HF_HUB_VERBOSITY": "error", "KINETO_LOG_LEVEL": "6"}
LOADED = "import sys; print(*(m.__file__ for n, m in [*sys.modules.items()] if n.startswith('lattice_nb')), sep='\\n')"


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def code_of(path):
    return [cell.source for cell in code_cells(nbformat.read(path, 4))]


def digests():
    """A checksum for each file that a notebook may depend on. A module's comments do not count."""
    files = [*ROOT.glob("lattice_nb/**/*.py"), *ROOT.glob("lattice_nb/static/*.*"), *ROOT.glob("data/*.*")]
    contents = {
        path: ast.dump(ast.parse(path.read_bytes())).encode() if path.suffix == ".py" else path.read_bytes()
        for path in [*files, ROOT / "tests/llama.py"]
        if path.name != "_modidx.py"
    }
    return {str(path): hashlib.sha256(content).hexdigest() for path, content in contents.items()}


def is_needed(file, loaded, code):
    if Path(file).parent.name == "static":
        return any(Path(module).parent.name == "views" for module in loaded)
    # What another process imports cannot be seen from the kernel.
    return file in loaded or not file.endswith(".py") or any("subprocess" in source for source in code)


def record_of(path):
    return PASSED / path.relative_to(ROOT / "nbs").with_suffix(".json")


def has_passed(path, now):
    if not record_of(path).exists():
        return False
    record = json.loads(record_of(path).read_bytes())
    return record["code"] == code_of(path) and record["files"].items() <= now.items()


def execute(path, threads):
    """Run one notebook and record its outputs. Returns whether it passed."""
    notebook, before, start = nbformat.read(path, 4), digests(), time.perf_counter()
    record_of(path).unlink(missing_ok=True)
    notebook.cells.append(nbformat.v4.new_code_cell(LOADED))
    client = NotebookClient(notebook, coalesce_streams=True, resources={"metadata": {"path": path.parent}})
    client.extra_arguments = ["--log-level=ERROR"]
    try:
        client.execute(env=os.environ | QUIET | threads)
    except (CellExecutionError, DeadKernelError) as error:
        print(f"FAILED {path.relative_to(ROOT)}\n{error}", flush=True)
        return False
    *cells, last = code_cells(notebook)
    code, loaded = [cell.source for cell in cells], last.outputs[0].text.splitlines()
    files = {file: digest for file, digest in before.items() if is_needed(file, loaded, code)}
    record_of(path).parent.mkdir(parents=True, exist_ok=True)
    record_of(path).write_text(json.dumps({"code": code, "files": files, "outputs": [c.outputs for c in cells]}))
    print(f"{time.perf_counter() - start:5.0f} s  {path.relative_to(ROOT)}", flush=True)
    return True


def with_outputs(path):
    """A notebook that has passed, with the outputs of that run."""
    notebook = nbformat.read(path, 4)
    for cell, outputs in zip(code_cells(notebook), json.loads(record_of(path).read_bytes())["outputs"], strict=True):
        cell.outputs = [nbformat.from_dict(output) for output in outputs]
    return notebook


def main(arguments):
    named, now = [Path(name).resolve() for name in arguments if name != "--save"], digests()
    every = named or sorted(path for path in ROOT.glob("nbs/**/*.ipynb") if ".ipynb_checkpoints" not in path.parts)
    due = named or [path for path in every if not has_passed(path, now)]
    print(f"Running {len(due)} notebooks; {len(every) - len(due)} have passed with this code.", flush=True)
    # A slow notebook has the machine to itself, since it may load a large model or time a race.
    slow = [path for path in due if any("#| slow" in source for source in code_of(path))]
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(partial(execute, threads={"OMP_NUM_THREADS": "1"}), [path for path in due if path not in slow]))
    for path in slow:
        execute(path, {})
    now = digests()
    passed = [path for path in every if has_passed(path, now)]
    for path in passed if "--save" in arguments else ():
        nbformat.write(with_outputs(path), path)
    if failed := [str(path.relative_to(ROOT)) for path in every if path not in passed]:
        sys.exit(f"These failed, or their code changed while they ran: {', '.join(failed)}")
    print(f"{len(passed)} notebooks ran in full without error.")


if __name__ == "__main__":
    main(sys.argv[1:])
