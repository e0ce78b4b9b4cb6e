"""Eight bits and stopping early, on small models."""

import gc
import json
import os
import subprocess
import sys
import threading
from dataclasses import astuple, replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from conftest import SMOL, SMOL_360
from sklearn.linear_model import Ridge

import lattice_nb as ln
from lattice_nb.files import errors
from lattice_nb.models import eight_bit, loading, running, stored
from lattice_nb.models.running import runner_for
from lattice_nb.readers import judges
from lattice_nb.readers.asking import examine, preamble
from lattice_nb.readers.judges import Head, Shipped, Stopping, judge_for, shipped

pytestmark = pytest.mark.filterwarnings("ignore:The model")
needs_eight_bits = pytest.mark.skipif(
    eight_bit.best_route()[0] == "widened", reason="this processor has no 8-bit product"
)
GOLD = ln.load_dataset("animals").gold
OBJECTS, ATTRIBUTES = GOLD.objects[:14], GOLD.attributes[:8]
ask = partial(ln.ask, domain="animals")
PRODUCT = """
import torch
from lattice_nb.models import eight_bit
eight_bit.has_bfloat16 = lambda: False
torch.manual_seed(0)
# Once rotated, these are as large as can be in every coordinate, which is what overflows.
rotation = eight_bit._rotation(torch.float32)
x, weight = ((torch.randn(4 * n, 64).sign() @ rotation).view(n, 256) for n in (20, 96))
bias = torch.randn(96)
layer = eight_bit.EightBit(*eight_bit.in_eight_bits(weight), bias)
print(layer.bits, (layer(x) - x @ weight.T - bias).abs().max().item())
"""


@needs_eight_bits
def test_the_product_is_right_without_vnni():
    capped = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    bits, error = subprocess.check_output([sys.executable, "-c", PRODUCT], env=capped).split()
    assert int(bits) == 7 and float(error) < 0.01


@pytest.mark.parametrize("route", [("mapped", 8), ("packed", 7), ("widened", 32)])
def test_each_route_gives_nearly_the_plain_probabilities(smol, monkeypatch, route):
    if route[0] not in ("widened", eight_bit.best_route()[0]) and eight_bit.best_route()[0] != "mapped":
        pytest.skip("this processor lacks the instructions")
    monkeypatch.setattr(eight_bit, "best_route", lambda: route)
    small = ln.load_model(SMOL, "cpu", "int8")
    ids = smol.tokenizer("Ducks swim, lions hunt, and eagles", return_tensors="pt").input_ids
    with torch.inference_mode():
        first, second = (model.network(ids).logits[0].float().softmax(-1) for model in (smol, small))
    assert (first - second).abs().sum(-1).mean() / 2 < 0.15
    assert small.network.model.layers[0].mlp.up_proj.route == route[0]


def test_a_small_mac_runs_the_default_model_in_eight_bits_on_its_cpu(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    monkeypatch.setattr(loading, "best_route", eight_bit.best_route.__wrapped__)
    monkeypatch.setattr(loading, "best_device", lambda: "mps")
    monkeypatch.setattr(loading, "weights_of", lambda *_: (6.2, True))
    monkeypatch.setattr(loading, "load_model", lambda *chosen: chosen[1:])
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=8 * 2**30, available=3e9))
    with pytest.warns(ln.LatticeWarning, match="runs on the CPU"):
        assert loading.load_judge(None, exact=False) == ("cpu", "int8")


def test_a_model_that_cannot_fit_gives_the_command_that_does(cli, monkeypatch):
    monkeypatch.setattr(loading, "weights_of", lambda *_: (6.2, True))
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=4e9, available=3.5e9))
    said = cli("ask", "--gold", "zoo.csv", "--device", "cpu", "--out", "o", status=2).err
    assert "lattice-nb ask --gold zoo.csv --device cpu --out o --model HuggingFaceTB/SmolLM2-1.7B-Instruct\n" in said


def test_weights_are_converted_once_and_a_damaged_part_again(cli, fresh_cache, monkeypatch):
    first, converted, convert = ln.load_model(SMOL, "cpu", "int8").as_loaded, [], stored._converted
    monkeypatch.setattr(stored, "_converted", lambda *part: converted.append(1) or convert(*part))
    assert ln.load_model(SMOL, "cpu", "int8").as_loaded == first and not converted
    gc.collect()  # Windows cannot change a file that is mapped
    flipped, cut, gone, *_ = sorted(stored.weights_folder().glob("*.safetensors"))
    flipped.write_bytes(flipped.read_bytes()[:-4] + b"oops")
    cut.write_bytes(cut.read_bytes()[:1000])
    gone.unlink()
    assert ln.load_model(SMOL, "cpu", "int8").as_loaded == first and len(converted) == 3
    assert f"{stored.weights_folder()}: 16" in cli("cache").out
    gc.collect()
    cli("cache", "--clear")
    assert not any(stored.weights_folder().iterdir())
    stored.weights_folder().rmdir()
    stored.weights_folder().touch()
    with pytest.warns(ln.LatticeWarning, match="cannot be kept"):
        assert ln.load_model(SMOL, "cpu", "int8").as_loaded == first


def test_a_check_that_passed_is_repeated_only_for_another_network_or_library(fresh_cache, monkeypatch):
    checks, agrees = [], running._agrees
    monkeypatch.setattr(running, "_agrees", lambda *given: checks.append(1) or agrees(*given))
    for _ in range(2):
        assert runner_for(model := ln.load_model(SMOL, "cpu", "int8")).shortcut and len(checks) == 1
    model.network.model.norm.weight.data = 2 * model.network.model.norm.weight.data
    runner_for(model)
    assert len(checks) > 1
    monkeypatch.setattr(stored, "provenance", lambda: {"versions": {"transformers": "another"}})
    monkeypatch.setattr(running, "_agrees", lambda *_: False)
    for _ in range(2):  # and a failure is not taken for a pass
        assert runner_for(ln.load_model(SMOL, "cpu", "int8")).shortcut is None


def test_the_exam_that_ships_for_the_small_model_is_the_one_that_it_would_sit():
    judge, exam, card = judge_for(SMOL_360, cache=False)
    assert shipped(card).exam == exam and np.allclose(astuple(exam), astuple(examine(judge)), atol=1e-3)


def test_a_large_model_is_asked_in_eight_bits_unless_exact(cli, monkeypatch, fresh_cache):
    monkeypatch.setattr(loading, "LARGE_GB", 0.1)
    runs, command = {}, ["ask", "--gold", "zoo.csv", "--model", SMOL, "--device", "cpu"]
    for precision, options in {"int8": [], "bfloat16": ["--exact"]}.items():
        cli(*command, *options, "--out", precision)
        with open(f"{precision}/provenance.json") as file:
            assert json.load(file)["models"][0]["precision"] == precision
        runs[precision] = ln.load_run(precision).tensor.log_odds.values
    assert 0 < abs(runs["int8"] - runs["bfloat16"]).mean() < 0.25, "near, and not from one cache"
    assert ln.revise(ln.load_run("int8"), objects=["bat"]).reader.models[0].precision == "int8"
    assert "contradict" in cli(*command, "--exact", "--precision", "int8", "--out", "o", status=2).err


@pytest.fixture(scope="module")
def fitted(smol):
    """A head for the smallest model, fitted to plain passes through transformers."""
    opening, true_and_false = "{}\n{}".format(*preamble(False, "animals")), smol.tokenizer(" True False")["input_ids"]
    states, answers = [], []
    with torch.inference_mode():
        memory = smol.network(**smol.tokenizer(opening, return_tensors="pt")).past_key_values
        for line in [f"{g.capitalize()}: {m}." for g in OBJECTS[::2] for m in ATTRIBUTES]:
            ids = smol.tokenizer(line, return_tensors="pt").input_ids
            said = smol.network(ids, past_key_values=memory, output_hidden_states=True)
            memory.crop(-ids.shape[1])
            states.append(smol.network.model.norm(said.hidden_states[24])[0, -1].numpy())
            answers.append(-np.diff(said.logits[0, -1, true_and_false]).item())
    ridge = Ridge(0.01).fit(states / np.linalg.norm(states, axis=1, keepdims=True), answers)
    return Head(24, (*ridge.coef_.tolist(), float(ridge.intercept_)))


@pytest.fixture
def head(smol, fitted, monkeypatch):
    """That head, as if it shipped."""
    known = Shipped(SMOL, judge_for(smol)[1], fitted)
    monkeypatch.setattr(judges, "shipped", lambda _: known)
    monkeypatch.setattr(Stopping, "most_error", 2)
    return fitted


def test_a_shipped_head_is_used_saved_and_used_again(smol, head, tmp_path):
    run = ln.load_run(ln.write_run(ask(smol, OBJECTS, ATTRIBUTES), tmp_path / "o"))
    [card] = json.loads((tmp_path / "o/provenance.json").read_text())["models"]
    assert card["stopped at layer"] == run.reader.head.layer == 24
    more, exact = ln.revise(run, objects=["yak"], model=smol), ask(smol, OBJECTS, ATTRIBUTES, exact=True)
    assert exact.reader.models[0].stopped_at is None and not exact.tensor.equals(run.tensor)
    assert np.corrcoef(run.tensor.log_odds.values.ravel(), exact.tensor.log_odds.values.ravel())[0, 1] > 0.7

    text = "{}\n{}".format(*preamble(False, "animals")) + f"Yak: {ATTRIBUTES[0]}."
    with torch.inference_mode():
        states = smol.network(**smol.tokenizer(text, return_tensors="pt"), output_hidden_states=True).hidden_states
        state = smol.network.model.norm(states[24])[0, -1].numpy()
    plain = run.reader.head(state / np.linalg.norm(state))
    assert more.tensor.log_odds.values[-1, 0, 0] == pytest.approx(plain, abs=1e-3)


def test_a_head_that_disagrees_is_dropped_and_the_verdict_says_so(smol, head, monkeypatch):
    wrong = replace(head, weights=(*head.weights[:-1], 20.0))
    known = Shipped(SMOL, judge_for(smol)[1], wrong)
    monkeypatch.setattr(judges, "shipped", lambda _: known)
    run = ask(smol, OBJECTS, ATTRIBUTES)
    assert "read with every layer" in str(run.verdict) and run.reader.models[0].stopped_at is None
    assert run.tensor.equals(ask(smol, OBJECTS, ATTRIBUTES, exact=True).tensor)


def test_a_model_with_no_shipped_head_runs_every_layer(smol, monkeypatch):
    monkeypatch.setattr("lattice_nb.readers.asking.Asking.least_skill", -1)
    assert ask(smol, OBJECTS, ATTRIBUTES).reader.head is None


def test_a_small_table_runs_every_layer(smol, head):
    assert ask(smol, OBJECTS[:3], ATTRIBUTES).reader.head is None


def test_an_interrupted_reading_leaves_no_worker_and_resumes(smol, fresh_cache, monkeypatch):
    judge, lines = judge_for(smol, batch_size=4)[0], [f"{g}: {m}." for g in OBJECTS for m in ATTRIBUTES]
    heard, threads, cores = [], threading.active_count(), torch.get_num_threads()

    def interrupt(done, cached):
        heard.append((done, cached))
        if len(heard) == 4:
            raise KeyboardInterrupt

    runner, batches = runner_for(smol), []
    run = runner.run
    monkeypatch.setattr(runner, "run", lambda quiz, batch, *more: batches.append(batch) or run(quiz, batch, *more))
    with pytest.raises(KeyboardInterrupt):
        judge.weigh(*preamble(False), lines, interrupt)
    assert len(batches) < 14 and threading.active_count() <= threads and torch.get_num_threads() == cores
    judge.weigh(*preamble(False), lines, interrupt)
    assert heard[4] == (12, True)


def test_a_long_job_says_how_long(monkeypatch, capsys):
    clock = iter(range(100, 200, 2))
    monkeypatch.setattr(errors, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    with errors.progress_bar("asking", 1640) as progress:
        progress(1000, True)
        for _ in range(8):
            progress(10, False)
    assert capsys.readouterr().err.count("Asking should take about 2 min more") == 1
