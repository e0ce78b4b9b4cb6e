"""The package installs into a clean environment outside the checkout, and runs there without nbdev."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import DISTILBERT

ROOT = Path(__file__).parent.parent
# What `demo` does, with a smaller model and one pattern.
SMALL_DEMO = ["probe", "--dataset", "regions", "--model", DISTILBERT, "--out", "out/demo"]
SMALL_DEMO += ["--pattern", "The official language of {object} is {attribute}."]


def run(*command, cwd, status=0):
    result = subprocess.run([str(part) for part in command], cwd=cwd, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.mark.parametrize(
    "kind, command",
    [
        ("wheel", SMALL_DEMO),
        pytest.param("sdist", ["demo"], marks=pytest.mark.slow),
        pytest.param("git", ["demo"], marks=pytest.mark.slow),
    ],
    ids=["wheel", "sdist", "git"],
)
def test_a_clean_install_runs_the_demo(kind, command, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # so that torch is compiled only once
    if kind == "git":
        package = f"git+{ROOT.as_uri()}"
    else:
        shutil.copytree(
            ROOT,
            tmp_path / "source",
            ignore=shutil.ignore_patterns(".*", "_docs", "_proc", "nbs", "out", "node_modules", "*.egg-info"),
        )
        run(sys.executable, "-m", "build", f"--{kind}", "--outdir", tmp_path / "dist", cwd=tmp_path / "source")
        [package] = (tmp_path / "dist").iterdir()
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    programs = tmp_path / "env/bin"
    try:
        run(programs / "pip", "install", "--no-compile", "-c", ROOT / "constraints.txt", package, cwd=tmp_path)
        installed = run(programs / "pip", "list", cwd=tmp_path)
        assert "nbdev" not in installed and "fastcore" not in installed
        assert "- Arabic [" in run(programs / "lattice-nb", *command, cwd=tmp_path)
        assert {"report.html", "lattice.svg", "metrics.json"} <= {
            path.name for path in (tmp_path / "out/demo").iterdir()
        }
        sorting = [
            "--text-column",
            "Description",
            "--model",
            "sentence-transformers/all-MiniLM-L6-v2",
            "--out",
            "sorted",
        ]
        said = run(programs / "lattice-nb", "ask", "--objects", ROOT / "data/shop.csv", *sorting, cwd=tmp_path)
        assert "of 60 rows are in the right group" in " ".join(said.split())
        message = run(programs / "lattice-nb", "modifiers", "--model", "openai:any", cwd=tmp_path, status=2)
        assert 'pip install ".[embeddings]"' in message
    finally:
        shutil.rmtree(tmp_path / "env")


def test_make_sets_up_again_in_a_folder_that_has_moved(tmp_path):
    (first := tmp_path / "my work").mkdir()
    for name in "Makefile", "settings.ini", "setup.py", "constraints.txt":
        shutil.copy(ROOT / name, first)
    python = tmp_path / "python"  # makes an environment whose programs do nothing
    links = f"for p in python pip lattice-nb; do ln -s {shutil.which('true')} $3/bin/$p; done"
    python.write_text(f"#!/bin/sh\nmkdir -p $3/bin; {links}\n")
    python.chmod(0o755)

    def sets_up(folder):
        return "pip install" in run("make", "demo", f"PYTHON={python}", cwd=folder)

    assert sets_up(first) and not sets_up(first)
    assert sets_up(first.rename(tmp_path / "moved"))


@pytest.mark.slow
def test_a_long_tables_report_fits_in_two_gigabytes(tmp_path):
    script = """
import numpy as np, lattice_nb as ln
cells = np.random.default_rng(0).random((300_000, 12)) < 0.4
ln.Context(map("g{}".format, range(300_000)), list("abcdefghijkl"), cells).write("t.csv")
from lattice_nb.cli import main
try:
    main(["lattice", "t.csv", "--out", "out"])
finally:
    print(next(line for line in open("/proc/self/status") if "VmHWM" in line))
"""
    peak = int(run(sys.executable, "-c", script, cwd=tmp_path).split("VmHWM:")[1].split()[0])
    print(f"{peak / 1e6:.2f} GB")
    assert peak < 2e6 and (tmp_path / "out/report.html").exists()
