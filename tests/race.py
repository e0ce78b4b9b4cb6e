"""One timed run of `ask`, for nbs/paper/09_asking_speed.ipynb. It works with this code and with release 3178643.

    race.py read OBJECTS [no-bfloat16]    reads so many of Zoo's objects, once the model is loaded and warm
    race.py command FOLDER OPTION...      runs the whole command with those options

Each result is a line of JSON. The cache is off.
"""

import json
import sys
import time
import warnings
from pathlib import Path

START = time.perf_counter()


def read(count, *flags):
    import torch

    if "no-bfloat16" in flags:  # torch asks the processor itself, whatever oneDNN has been limited to
        torch.cpu._is_avx512_bf16_supported = lambda: False
    import lattice_nb as ln
    from lattice_nb.models.engine import Engine
    from lattice_nb.models.fitting import load_judge

    zoo, released = ln.load_dataset("zoo").gold, not hasattr(ln.Run, "texts")
    objects = zoo.objects[:: 101 // int(count)][: int(count)]
    if released:
        from lattice_nb.readers.truth import LocalJudge, read_truth

        judge = LocalJudge(Engine(load_judge(None, "cpu"), cache=False))

        def work(names):
            return read_truth(judge, names, zoo.attributes, [None], "animals")
    else:
        import numpy as np

        from lattice_nb.files.catalogues import Entry
        from lattice_nb.readers.heads import shipped
        from lattice_nb.readers.judges import judge_for
        from lattice_nb.readers.tables import Questions, stopping_at

        whole, _, card = judge_for(load_judge(None, "cpu", exact=False), cache=False)
        judge = stopping_at(whole, shipped(card).head)

        def work(names):
            questions = Questions([Entry(name, name) for name in names], zoo.attributes, domain="animals")
            return questions.put(judge.weigh, np.argwhere(np.ones(questions.shape)))

    work(["yak"])
    print("ready", flush=True)
    for _ in sys.stdin:  # one timing for each line, so that the caller can change the conditions in between
        start = time.perf_counter()
        work(objects)
        print(
            json.dumps({"cells a second": len(objects) * len(zoo.attributes) / (time.perf_counter() - start)}),
            flush=True,
        )


def command(folder, *options):
    from lattice_nb.cli import main

    try:
        main(["ask", *options, "--device", "cpu", "--no-cache", "--out", str(Path(folder, "out"))])
    except SystemExit as stop:
        if stop.code:
            raise
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line).split()[1]
    print(json.dumps({"seconds": time.perf_counter() - START, "peak GB": int(peak) * 1024 / 1e9}))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    {"read": read, "command": command}[sys.argv[1]](*sys.argv[2:])
