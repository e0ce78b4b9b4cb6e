"""The commands of the README and of the first tutorial run as pasted, on small models."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest
from conftest import DISTILBERT

import lattice_nb as ln

ROOT = Path(__file__).parent.parent
SMALL = {
    "ask": ["--model", "HuggingFaceTB/SmolLM2-1.7B-Instruct"],
    "probe": ["--model", DISTILBERT],
    "sweep": ["--model", DISTILBERT],
}
SMALL |= {"modifiers": ["--max-adjectives", "1"]}


def blocks(language):
    tutorial = nbformat.read(ROOT / "nbs/tutorials/01_taxonomy.ipynb", 4)
    text = "\n".join([(ROOT / "README.md").read_text(encoding="utf-8"), *(cell.source for cell in tutorial.cells)])
    return re.findall(rf"``` ?{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.slow  # no smaller model can sort objects by their texts
def test_every_command(cli):
    shutil.copytree(ROOT / "data", "data")
    demo = re.search(r"/(lattice-nb demo.*)", (ROOT / "Makefile").read_text())[1]
    lines = [demo, *(line for block in blocks("sh") for line in block.splitlines())]
    for line in lines:
        program, *arguments = shlex.split(line, comments=True)
        if program == "lattice-nb":
            cli(*arguments, *SMALL.get(arguments[0], []))
        elif program not in ("make", "source"):
            subprocess.run(line, shell=True, check=True)
    members = ln.taxonomy(ln.load_run("out/shop")).members().set_index("object")
    assert members.group["Promise"] == "gifts" and len(members) == 70 and Path("out/demo/report.html").exists()


@pytest.mark.filterwarnings("ignore:The model")
def test_the_python_example(smol, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [example] = blocks("python")
    exec(example.replace("ln.ask(None,", "ln.ask(smol,"), {"smol": smol})
    assert ln.load_run("out/animals").attributes == ("has feathers", "has gills")
