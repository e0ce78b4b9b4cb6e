import gc
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lattice_nb as ln
from lattice_nb.cli import main
from lattice_nb.evaluation.datasets import is_available
from lattice_nb.fca.context import little_zoo
from lattice_nb.runs.cells import typed_run

pytest_plugins = ["browsing"]

DISTILBERT = "distilbert/distilbert-base-uncased"
DISTILGPT2 = "distilbert/distilgpt2"
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMOL_360 = "HuggingFaceTB/SmolLM2-360M-Instruct"  # the smallest that can propose kinds
BERT = "google-bert/bert-base-uncased"


def pytest_collection_finish():
    gc.freeze()  # or else every full garbage collection walks all that torch and transformers have defined


def context_of(table):
    table = np.asarray(table, dtype=bool)
    return ln.Context([f"g{i}" for i in range(table.shape[0])], [f"m{j}" for j in range(table.shape[1])], table)


def run_of(table, sure=3):
    """A run whose reader said exactly `table`."""
    return typed_run(sure * (2 * table.incidence - 1), table.objects, table.attributes)


def edits_of(*lines):
    return pd.DataFrame(lines, columns=["action", "subject", "target"])


def shape_of(run):
    """For each group's id, its name, its parent's id and its members."""
    return {g.id: (g.name, g.parents[0].id if g.parents else "", set(g.objects)) for g in ln.taxonomy(run)}


def run_python(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stderr
    return result.stdout


def need_dataset(name):
    if not is_available(name):
        pytest.skip(f"{name} is not on this machine: set LATTICE_NB_DATA to a folder with its files")


@pytest.fixture(scope="session")
def test_data():
    folder = os.environ.get("LATTICE_NB_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set LATTICE_NB_TEST_DATA to the folder of public test tables")
    return Path(folder)


@pytest.fixture
def fresh_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LATTICE_NB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def distilbert():
    return ln.load_model(DISTILBERT)


@pytest.fixture(scope="session")
def smol():
    return ln.load_model(SMOL, "cpu")


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    little_zoo().write("zoo.csv")

    def call(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        output = capsys.readouterr()
        assert stop.value.code == status, output.err
        return output

    return call
