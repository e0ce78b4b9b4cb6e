"""Timed runs of `ask` in fresh processes, for the benchmarks in nbs/paper, of this code and of release 3178643.

    race.py read OBJECTS [no-bfloat16]    reads so many of Zoo's objects, once the model is loaded and warm
    race.py command FOLDER OPTION...      runs the whole command with those options

Each result is a line of JSON. The cache is off.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import contextmanager
from functools import cache
from pathlib import Path

START = time.perf_counter()


def read(count, *flags):
    import torch

    if "no-bfloat16" in flags:  # torch asks the processor itself, whatever oneDNN has been limited to
        torch.cpu._is_avx512_bf16_supported = lambda: False
    import lattice_nb as ln
    from lattice_nb.models.engine import Engine

    zoo, released = ln.load_dataset("zoo").gold, not hasattr(ln.Run, "texts")
    objects = zoo.objects[:: 101 // int(count)][: int(count)]
    if released:
        from lattice_nb.models.fitting import load_judge
        from lattice_nb.readers.truth import LocalJudge, read_truth

        judge = LocalJudge(Engine(load_judge(None, "cpu"), cache=False))

        def work(names):
            return read_truth(judge, names, zoo.attributes, [None], "animals")
    else:
        import numpy as np

        from lattice_nb.files.catalogues import Entry
        from lattice_nb.models.sizing import load_judge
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


def processor():
    name = next(line for line in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in line)
    return f"{name.split(': ')[1]}, {os.cpu_count()} cores"


@cache
def environment_of(code):
    """The environment in which Python imports `now` or `the release`."""
    root = folder = Path(__file__).resolve().parent.parent
    if code == "the release":
        folder = Path(tempfile.mkdtemp())
        shutil.unpack_archive(_archive(root, folder), folder)
        shutil.copytree(folder / "data", folder / "lattice_nb/data")
    return os.environ | {"PYTHONPATH": str(folder)}


def _archive(root, folder):
    subprocess.run(["git", "archive", "-o", folder / "release.zip", "3178643"], cwd=root, check=True)
    return folder / "release.zip"


@contextmanager
def reader(code, objects, *flags, **limits):
    """A function that times one reading, in a process that has its model loaded."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    arguments = [sys.executable, __file__, "read", str(objects), *flags]
    with subprocess.Popen(arguments, env=environment_of(code) | limits, **pipes) as process:
        assert process.stdout.readline() == "ready\n"

        def rate():
            print(file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())["cells a second"]

        yield rate


def whole_command(code, *options):
    arguments = [sys.executable, __file__, "command", tempfile.mkdtemp(), *options]
    done = subprocess.run(arguments, env=environment_of(code), capture_output=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    {"read": read, "command": command}[sys.argv[1]](*sys.argv[2:])
