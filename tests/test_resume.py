"""Nothing is lost and nothing is done twice: the cache, a killed run, and a cluster that loses a worker."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from copy import deepcopy

import numpy as np
import pytest
from conftest import DISTILBERT

import lattice_nb as ln
from lattice_nb.models.cache import Cache
from lattice_nb.models.running import runner_for

ANIMALS = ln.load_dataset("animals").gold.objects
PATTERN, VERBS = "The {object} can {attribute}.", ["fly", "swim", "lay eggs"]
SCRIPT = f"""
import os, signal, sys, lattice_nb as ln
from lattice_nb.models.running import runner_for
model = ln.load_model({DISTILBERT!r})
runner, calls = runner_for(model), []
run = runner.run
def counted(*arguments):
    calls.append(1)
    if len(calls) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
    return run(*arguments)
runner.run = counted
ln.probe(model, {PATTERN!r}, {ANIMALS[:40]!r}, {VERBS!r}, batch_size=4)
"""


@pytest.fixture
def probe(distilbert, fresh_cache, monkeypatch):
    """Gives a run's tensor and the number of prompts that went through the model."""
    runner, prompts = runner_for(distilbert), []
    run = runner.run
    monkeypatch.setattr(runner, "run", lambda method, batch, *more: prompts.extend(batch) or run(method, batch, *more))

    def call(objects=ANIMALS[:40], **options):
        prompts.clear()
        return ln.probe(distilbert, PATTERN, objects, VERBS, **options).tensor.log_prob.values, len(prompts)

    return call


def test_ten_more_objects_cost_ten_objects(probe, fresh_cache):
    probe(cache=False)
    assert not fresh_cache.exists()
    first, _ = probe()
    assert probe()[1] == 0
    more, cost = probe(
        [*ANIMALS[:40], *["table", "chair", "lamp", "door", "book", "river", "stone", "cloud", "road", "wall"]]
    )
    assert cost == 10 * 2 and np.allclose(more[:40], first)  # attributes of one piece, and of two


def test_a_killed_run_resumes(probe):
    assert subprocess.run([sys.executable, "-c", SCRIPT, "12"]).returncode == -signal.SIGKILL
    resumed, cost = probe()
    whole, full_cost = probe(cache=False, calibrate=False)
    assert 0 < cost <= full_cost - 11 and np.allclose(resumed, whole, atol=1e-3)


def test_two_processes_share_the_cache(probe):
    processes = [subprocess.Popen([sys.executable, "-c", SCRIPT, "0"], stderr=subprocess.PIPE) for _ in range(2)]
    assert all(b"cache" not in process.communicate()[1] and process.returncode == 0 for process in processes)
    shared, cost = probe()
    assert cost == 0 and np.allclose(shared, probe(cache=False)[0], atol=1e-3)


def test_damage_is_recomputed(probe):
    first, full_cost = probe()
    with closing(sqlite3.connect(Cache("any").path)) as store, store:
        store.execute("UPDATE vectors SET value = zeroblob(length(value)) WHERE rowid <= 3")
    again, cost = probe()
    assert cost == 3 and np.allclose(again, first, atol=1e-3)
    Cache("any").path.write_bytes(b"not a database" * 100)
    assert [probe()[1], probe()[1]] == [full_cost, 0]


def test_a_cache_that_cannot_be_written_is_only_a_warning(probe, fresh_cache):
    fresh_cache.write_text("a file where the folder should be")
    with pytest.warns(ln.LatticeWarning, match="LATTICE_NB_CACHE"):
        assert np.isfinite(probe()[0]).all()


def test_a_changed_model_folder_is_a_new_revision(distilbert, tmp_path):
    deepcopy(distilbert.network).save_pretrained(tmp_path)
    distilbert.tokenizer.save_pretrained(tmp_path)
    first = ln.load_model(tmp_path).revision
    assert ln.load_model(tmp_path).revision == first
    deepcopy(distilbert.network).save_pretrained(tmp_path)
    assert ln.load_model(tmp_path).revision != first


def test_a_cluster_that_loses_a_worker_gives_the_same_result(probe, monkeypatch):
    from distributed import Client, LocalCluster

    expected, stored, put = probe(cache=False)[0], [], Cache.put
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1, "memory_limit": 0}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        before = set(client.run(os.getpid).values())

        def put_then_kill(cache, entries):
            put(cache, entries)
            stored.append(1)
            if len(stored) == 3:
                os.kill(min(before), signal.SIGKILL)

        monkeypatch.setattr(Cache, "put", put_then_kill)
        scores, local_cost = probe(client=client, batch_size=1)
        assert min(before) not in client.run(os.getpid).values()
    assert local_cost == 0 and np.allclose(scores, expected, atol=1e-3)


BARE_SCHEDULER = """
import asyncio, sys
from distributed import Scheduler
sys.modules["lattice_nb"] = None
async def serve():
    async with Scheduler(host="127.0.0.1", port=0, dashboard_address="127.0.0.1:0") as scheduler:
        print(scheduler.address, flush=True)
        await scheduler.finished()
asyncio.run(serve())
"""


def test_a_scheduler_needs_no_package_and_a_worker_gets_its_cores_and_device(monkeypatch):
    import torch
    from dask.system import CPU_COUNT
    from distributed import Client, Worker

    from lattice_nb.models import engine

    model, devices = ln.load_model(DISTILBERT, "cpu"), []
    monkeypatch.setattr(engine, "load_model", lambda name, device, *_: devices.append(device) or model)
    monkeypatch.setattr(torch, "set_num_threads", devices.append)
    engine._worker_runner.cache_clear()
    with subprocess.Popen([sys.executable, "-c", BARE_SCHEDULER], stdout=subprocess.PIPE, text=True) as scheduler:
        try:
            with Client(scheduler.stdout.readline().strip()) as client:

                async def start():
                    return await Worker(client.scheduler.address, nthreads=1, host="127.0.0.1", memory_limit=0)

                worker = client.sync(start)
                remote = ln.probe(model, PATTERN, ANIMALS[:3], VERBS, client=client, cache=False)
                client.sync(worker.close)
        finally:
            scheduler.kill()
    assert np.allclose(remote.scores, ln.probe(model, PATTERN, ANIMALS[:3], VERBS, cache=False).scores, atol=1e-3)
    assert set(devices) == {CPU_COUNT, "cpu"}


def test_running_out_of_memory_names_the_remedy(distilbert, monkeypatch):
    import torch

    monkeypatch.setattr(runner_for(distilbert), "run", lambda *_: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(ln.InputError, match="Memory ran out.*--batch-size"):
        ln.probe(distilbert, PATTERN, ANIMALS[:3], VERBS, cache=False)


def test_two_writers_take_turns(tmp_path):
    script = "import sys; from lattice_nb.files.writing import write_folder\n"
    script += "for i in range(40): write_folder(sys.argv[1], dict.fromkeys('abc', f'{sys.argv[2]} {i}' * 9999))"
    writers = [subprocess.Popen([sys.executable, "-c", script, tmp_path, name]) for name in "xy"]
    assert [writer.wait() for writer in writers] == [0, 0] and not list(tmp_path.glob(".*partial"))
    assert len({(tmp_path / name).read_text() for name in "abc"}) == 1
