"""`lint-imports` checks the order of the imports. This checks that its exceptions are what they claim to be."""

import ast
import tomllib
from pathlib import Path

import pytest
from conftest import run_python

ROOT = Path(__file__).parent.parent
CONTRACTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]


@pytest.mark.parametrize("exception", [line for contract in CONTRACTS for line in contract.get("ignored_imports", [])])
def test_an_exception_is_one_import_and_one_call(exception):
    source, target = exception.split(" -> ")
    tree, found = ast.parse((ROOT / f"{source.replace('.', '/')}.py").read_text(encoding="utf-8")), 0
    for parent in ast.walk(tree):
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.ImportFrom) and target.endswith(f".{node.module}".removeprefix(".lattice_nb")):
                if isinstance(parent, ast.If) and ast.unparse(parent.test) == "TYPE_CHECKING":
                    continue
                *before, last = parent.body[bool(ast.get_docstring(parent)) :]
                assert before == [node] and isinstance(last, ast.Return) and isinstance(last.value, ast.Call)
                found += 1
    assert found


def test_the_package_and_a_saved_run_load_without_torch():
    script = "import sys, lattice_nb as ln; assert not {'numba', 'numpy'} & set(sys.modules)\n"
    script += "ln.load_run(sys.argv[1]).with_options().verdict; assert 'torch' not in sys.modules"
    run_python(script, ROOT / "tests/fixtures/run-v1-contrast.npz")
