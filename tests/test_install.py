"""The package installs into a clean environment outside the checkout, and runs there without nbdev."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def run(*command, cwd, status=0):
    result = subprocess.run([str(part) for part in command], cwd=cwd, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.mark.parametrize(
    "kind", ["wheel", pytest.param("sdist", marks=pytest.mark.slow), pytest.param("git", marks=pytest.mark.slow)]
)
def test_a_clean_install_runs_the_demo(kind, tmp_path):
    if kind == "git":
        package = f"git+{ROOT.as_uri()}"
    else:
        shutil.copytree(
            ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "_docs", "_proc", "nbs", "out", "*.egg-info")
        )
        run(sys.executable, "-m", "build", f"--{kind}", "--outdir", tmp_path / "dist", cwd=tmp_path / "source")
        [package] = (tmp_path / "dist").iterdir()
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    programs = tmp_path / "env/bin"
    try:
        run(programs / "pip", "install", "--no-compile", "-c", ROOT / "constraints.txt", package, cwd=tmp_path)
        installed = run(programs / "pip", "list", cwd=tmp_path)
        assert "nbdev" not in installed and "fastcore" not in installed
        assert "- Arabic [" in run(programs / "lattice-nb", "demo", cwd=tmp_path)
        assert {"report.html", "lattice.svg", "metrics.json"} <= {
            path.name for path in (tmp_path / "out/demo").iterdir()
        }
        message = run(programs / "lattice-nb", "modifiers", "--model", "openai:any", cwd=tmp_path, status=2)
        assert 'pip install ".[embeddings]"' in message
    finally:
        shutil.rmtree(tmp_path / "env")
