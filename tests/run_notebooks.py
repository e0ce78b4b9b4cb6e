"""Runs nbdev_test, and fails unless it ran the notebooks that it should: it exits 0 when it finds none."""

import os
import re
import subprocess
import sys
from pathlib import Path

notebooks = [path for path in Path("nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts]
command = ["nbdev_test", "--do_print", "--n_workers", "2"]
environment = os.environ | {"TQDM_DISABLE": "1", "MPLBACKEND": "Agg", "OMP_NUM_THREADS": "1"}
result = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
ran = set(re.findall(r"Completed (\S+\.ipynb)", result.stdout))
if result.returncode or not ran or len(ran) != len(notebooks):
    sys.exit(
        f"{result.stdout}\nnbdev_test ran {len(ran)} of {len(notebooks)} notebooks, with status {result.returncode}."
    )
print(f"{len(ran)} notebooks ran without error.")
