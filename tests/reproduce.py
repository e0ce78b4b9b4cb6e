"""Rebuilds both papers' tables and figures into a folder.

    reproduce.py FOLDER

It resumes: scores come from the cache, and a notebook that has run with this code is not run again.
"""

import base64
import os
import re
import sys
from pathlib import Path

from nbconvert import HTMLExporter
from run_in_full import ROOT, code_cells, digests, execute, has_passed, with_outputs

PAPERS = {
    "tokens-to-lattices": ROOT / "nbs/paper/01_tables.ipynb",
    "montague-modifiers": ROOT / "nbs/paper/02_modifiers.ipynb",
}


def labelled_files(notebook):
    """The pictures and tables of each labelled cell, by the name of their file."""
    files = {}
    for cell in code_cells(notebook):
        label = re.search(r"^#\| label: (\S+)", cell.source, re.MULTILINE)
        shown = [output.data for output in cell.outputs if label and "data" in output]
        for place, data in enumerate(shown, 1):
            name = label[1] if len(shown) == 1 else f"{label[1]}-{place}"
            if "image/png" in data:
                files[f"{name}.png"] = base64.b64decode(data["image/png"])
            elif "image/svg+xml" in data:
                files[f"{name}.svg"] = data["image/svg+xml"].encode()
            else:
                files[f"{name}.html"] = f'<meta charset="utf-8">{data["text/html"]}'.encode()
    return files


def not_run(notebook):
    printed = [output.get("text", "") for cell in code_cells(notebook) for output in cell.outputs]
    return re.findall(r"^Not run: .*", "\n".join(printed), re.MULTILINE)


def page(notebook, title, chapters):
    """The notebook without its code. Its links lead to the other notebooks, whose folder is `chapters`."""
    exporter = HTMLExporter(exclude_input=True, exclude_output_prompt=True, exclude_input_prompt=True)
    html, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": title}})
    html = re.sub(
        r"<script.*?</script>", "", html, flags=re.DOTALL
    )  # they come from the network, and nothing needs them
    return re.sub(r'href="([\w./]+\.ipynb)', rf'href="{chapters}/\1', html)


def write(notebook, folder, chapters):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in labelled_files(notebook).items():
        (folder / name).write_bytes(content)
    relative = Path(os.path.relpath(chapters, folder)).as_posix()
    (folder / "index.html").write_text(page(notebook, folder.name, relative), encoding="utf-8")


def main(folder):
    missing = []
    for name, path in PAPERS.items():
        print(f"Running {path.relative_to(ROOT)}, which prints nothing until it ends.", flush=True)
        if not (has_passed(path, digests()) or execute(path, {})):
            sys.exit(f"{path.relative_to(ROOT)} failed, for the reason given above.")
        notebook = with_outputs(path)
        write(notebook, folder / name, path.parent)
        missing += [f"{name}: {line}" for line in not_run(notebook)]
        print(f"Open {folder / name / 'index.html'}.", flush=True)
    (folder / "not-run.txt").write_text("".join(f"{line}\n" for line in missing), encoding="utf-8")
    print(*missing, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
