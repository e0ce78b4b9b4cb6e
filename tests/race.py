"""Timed runs in fresh processes, for the benchmarks in nbs/paper.

    race.py read OBJECTS [no-bfloat16]    reads so many of Zoo's objects, once the model is loaded and warm
    race.py command FOLDER OPTION...      runs the whole command with those options
    race.py revise FOLDER                 revises a long run with a thousand edits
    race.py page FOLDER                   opens a long run's report in Chromium, and edits it
    race.py sorted FOLDER                 does the same for 20,000 sorted texts

Each result is a line of JSON. The cache of scores is off.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from contextlib import contextmanager
from functools import partial
from pathlib import Path

START = time.perf_counter()


def read(count, *flags):
    import torch

    if "no-bfloat16" in flags:  # torch asks the processor itself, whatever oneDNN has been limited to
        torch.cpu._is_avx512_bf16_supported = lambda: False
    import numpy as np

    import lattice_nb as ln
    from lattice_nb.files.rows import named_rows
    from lattice_nb.models.loading import load_judge
    from lattice_nb.readers.judges import Questions, judge_for, shipped, stopping_at

    zoo = ln.load_dataset("zoo").gold
    objects = zoo.objects[:: 101 // int(count)][: int(count)]
    whole, _, card = judge_for(load_judge(None, "cpu", exact=False), cache=False)
    judge = stopping_at(whole, shipped(card).head)

    def work(names):
        questions = Questions(named_rows(names).each, zoo.attributes, domain="animals")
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
    import psutil

    from lattice_nb.cli import main, tune_process

    tune_process()  # before the next line loads torch
    from lattice_nb.models.engine import Engine

    first, own, read = [], [], Engine.read

    def noted(engine, *arguments):
        assert engine.runner
        first.append(time.perf_counter() - START)
        return read(engine, *arguments)

    def watch():
        while True:
            memory = psutil.Process().memory_info()
            own.append((memory.rss - memory.shared) / 1e9)
            time.sleep(0.1)

    Engine.read = noted
    threading.Thread(target=watch, daemon=True).start()
    try:
        main(["ask", *options, "--device", "cpu", "--no-cache", "--out", str(Path(folder, "out"))])
    except SystemExit as stop:
        if stop.code:
            raise
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line).split()[1]
    found = {"seconds": time.perf_counter() - START, "to the first statement": first[0]}
    print(json.dumps(found | {"peak GB": int(peak) * 1024 / 1e9, "of it the process's own": max(own)}))


def long_run(objects, attributes):
    import numpy as np

    from lattice_nb.runs.cells import typed_run

    random = np.random.default_rng(0)
    kinds = np.where(random.random((100, attributes)) < 0.15, 4, -4)
    log_odds = kinds[random.integers(100, size=objects)] + random.normal(0, 1.5, (objects, attributes))
    words = [f"thing {i}" for i in range(objects)], [f"trait {j}" for j in range(attributes)]
    return typed_run(log_odds, *words)


def revise(folder):
    long_run(5000, 40).save(Path(folder, "run.npz"))
    lines = ["action,subject,target", *(f"yes,thing {i},trait {i % 40}" for i in range(500))]
    lines += [f"move,thing {i},g{i % 20 + 1}" for i in range(500, 1000)]
    Path(folder, "edits.csv").write_text("\n".join(lines))
    arguments = ["revise", "run.npz", "--edits", "edits.csv", "--out", "out"]
    script = (
        f"import sys; from lattice_nb.cli import main\ntry: main({arguments})\nfinally: print('torch' in sys.modules)"
    )
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True, check=True)
    print(json.dumps({"seconds": time.perf_counter() - start, "loads torch": done.stdout.split()[-1] == "True"}))


def time_in(tab, times, name, action):
    start = time.perf_counter()
    action()
    tab.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    times[name] = time.perf_counter() - start


def page(folder):
    from playwright.sync_api import sync_playwright

    import lattice_nb as ln

    run = ln.revise(long_run(5000, 40), groups=100)
    report, times = ln.write_run(run, folder) / "report.html", {"groups": len(ln.taxonomy(run))}
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        timed = partial(time_in, tab, times)
        timed("open", lambda: (tab.goto(report.as_uri()), tab.locator("[role=treeitem]").first.wait_for()))
        timed("select a group", lambda: tab.locator("[role=treeitem]").first.dispatch_event("click"))
        tab.get_by_label("Name of the group").fill("mine")
        timed("rename it", lambda: tab.keyboard.press("Enter"))
        assert tab.locator("[role=treeitem]", has_text="mine").count()
        tab.get_by_role("button", name="Delete the group").focus()
        timed("delete it", lambda: tab.keyboard.press("Enter"))
        assert not tab.locator("[role=treeitem]", has_text="mine").count()
    print(json.dumps(times))


def sorted_page(folder):
    import numpy as np
    from playwright.sync_api import sync_playwright

    import lattice_nb as ln

    random = np.random.default_rng(0)
    centres = random.normal(size=(20, 64))

    def encode(texts):
        return centres[[int(text.split()[1]) for text in texts]] + 3 * random.normal(size=(len(texts), 64))

    texts = [
        f"Topic {i % 20} of ticket {i}, which goes on for about as long as a real one would." for i in range(20_000)
    ]
    run = ln.ask(ln.Encoder("made up", encode), texts, categories=[f"topic {i}" for i in range(20)])
    start, report = time.perf_counter(), ln.write_run(run, folder) / "report.html"
    times = {"write the folder": time.perf_counter() - start}
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        timed = partial(time_in, tab, times)
        timed("open", lambda: (tab.goto(report.as_uri()), tab.locator(".lnb-question").wait_for()))
        timed("accept a row", lambda: tab.locator(".lnb-panel").press("Enter"))
        timed("select a group", lambda: tab.locator("[role=treeitem]").first.dispatch_event("click"))
        timed("search", lambda: tab.get_by_role("searchbox").fill("ticket 19999"))
        assert tab.locator(".lnb-edits strong").inner_text() == "1 edit"
    print(json.dumps(times))


def processor():
    name = next(line for line in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in line)
    return f"{name.split(': ')[1]}, {os.cpu_count()} cores"


@contextmanager
def reader(objects, *flags, **limits):
    """A function that times one reading, in a process that has its model loaded."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    arguments = [sys.executable, __file__, "read", str(objects), *flags]
    with subprocess.Popen(arguments, env=os.environ | limits, **pipes) as process:
        assert process.stdout.readline() == "ready\n"

        def rate():
            print(file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())["cells a second"]

        yield rate


def whole_command(*options, job="command", **settings):
    arguments = [sys.executable, __file__, job, tempfile.mkdtemp(), *options]
    done = subprocess.run(arguments, capture_output=True, check=True, env=os.environ | settings)
    return json.loads(done.stdout.splitlines()[-1])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    {"read": read, "command": command, "revise": revise, "page": page, "sorted": sorted_page}[sys.argv[1]](
        *sys.argv[2:]
    )
