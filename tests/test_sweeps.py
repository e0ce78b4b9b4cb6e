"""Layers, checkpoints, half-spaces and fair comparisons."""

import json
import shutil
import subprocess
from copy import deepcopy
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import torch
from conftest import DISTILBERT, DISTILGPT2, context_of, run_of
from sklearn.metrics import roc_auc_score

import lattice_nb as ln
from lattice_nb.fca.context import little_zoo
from lattice_nb.models.running import Runner
from lattice_nb.readers.asking import INSTRUCTION, preamble

pytestmark = pytest.mark.filterwarnings("ignore::lattice_nb.LatticeWarning")
ZOO, PATTERN = little_zoo(), "A {object} can {attribute}."
WORDS = ZOO.objects, ZOO.attributes


@pytest.mark.parametrize("hooked", [False, True])
def test_a_masked_layer_equals_the_head_applied_by_hand(hooked):
    model = ln.load_model(DISTILBERT, "cpu")
    net, inputs = model.network, model.tokenizer("A duck can [MASK].", return_tensors="pt")
    if hooked:
        net.register_forward_hook(lambda *_: None)
    for layer in 0, 3:
        with torch.inference_mode():
            state = net(**inputs, output_hidden_states=True).hidden_states[layer][0, 4]
            logits = net.vocab_projector(net.vocab_layer_norm(net.activation(net.vocab_transform(state))))
        run = ln.probe(model, PATTERN, *WORDS, layer=layer)
        ours = run.tensor.log_prob.sel(object="duck", attribute="swim", direction="attribute").item()
        assert ours == pytest.approx(logits.log_softmax(-1)[model.tokenizer.vocab["swim"]].item(), abs=1e-3)
        assert run.reader.models[0].layer == layer


def test_an_asked_layer_equals_the_head_applied_by_hand(smol):
    run = ln.ask(smol, ["duck"], ["can fly"], layer=20, domain="")
    revised = ln.revise(run, objects=["lion"], model=smol)
    with torch.inference_mode():
        inputs = smol.tokenizer(f"{INSTRUCTION}\n{preamble(False, '')[1]}Lion: can fly.", return_tensors="pt")
        state = smol.network(**inputs, output_hidden_states=True).hidden_states[20][0, -1]
        true, false = smol.network.lm_head(smol.network.model.norm(state))[smol.tokenizer(" True False")["input_ids"]]
    assert revised.tensor.log_odds.values[1].item() == pytest.approx((true - false).item(), abs=2e-3)
    assert revised.tensor.log_odds.values[1] != ln.ask(smol, ["lion"], ["can fly"], domain="").tensor.log_odds.values[0]


@pytest.mark.parametrize("name, reader", [(DISTILBERT, "probe"), (DISTILGPT2, "probe"), (DISTILGPT2, "ask")])
def test_all_layers_take_no_more_passes_and_equal_single_runs(name, reader):
    model, counts, tables = ln.load_model(name), [], []
    for layers in [6], "all":
        with patch.object(Runner, "run", autospec=True, side_effect=Runner.run) as passes:
            tables.append(ln.sweep(ZOO, model, patterns=PATTERN, layers=layers, readers=reader, cache=False).table)
        counts.append(passes.call_count)
    assert counts[0] == counts[1] and tables[1].layer.tolist() == list(range(7))
    last, early = (
        getattr(ln, reader)(model, objects=ZOO.objects, attributes=ZOO.attributes, patterns=PATTERN, layer=layer)
        for layer in (None, 2)
    )
    assert tables[1].auc[6] == pytest.approx(ln.evaluate(last, ZOO)["auc"])
    scores = early.scores
    if reader == "probe":
        blend = replace(early.evidence.blend, choice=last.evidence.blend.choice, doubt=last.evidence.blend.doubt)
        scores = blend.margins("avg")
    assert tables[1].auc[2] == pytest.approx(roc_auc_score(ZOO.incidence.ravel(), np.ravel(scores)))
    assert tables[0].loc[0, ["auc", "f1", "rule"]].equals(tables[1].loc[6, ["auc", "f1", "rule"]])


def test_the_command_survives_failures_resumes_and_records_itself(cli, fresh_cache, tmp_path, distilbert):
    deepcopy(distilbert.network).save_pretrained(tmp_path / "step_1")  # with no tokenizer, as a trainer saves it
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/config.json").write_text("{}")
    command = ["sweep", "--gold", "zoo.csv", "--pattern", PATTERN, "--model", DISTILBERT, "--layer", 2, "--layer", 9]
    command += ["--revision", "broken", "--revision", "main", "--revision", "step_1", "--out", "o"]
    assert "broken failed" in cli(*command).err
    table = pd.read_csv("o/sweep.csv")
    good = table[table.error.isna()]
    assert good.revision.tolist() == ["main", "step_1"] and len(table) == 5 and good.auc.nunique() == 1
    assert pd.read_csv("o/differences.csv")[["auc", "auc_low", "auc_high"]].values.tolist() == [[0, 0, 0]]
    made = json.loads((tmp_path / "o/provenance.json").read_text())
    assert (
        made["command"].startswith("lattice-nb sweep --gold") and made["models"][0]["revision"] == distilbert.revision
    )
    assert r"step\_1" in (tmp_path / "o/sweep.tex").read_text() and made["versions"]["torch"]
    with patch.object(Runner, "run", side_effect=AssertionError("everything is cached")):
        cli(*command)
    assert pd.read_csv("o/sweep.csv").auc.equals(table.auc)
    assert "no layer 9" in cli("probe", *command[1:7], "--layer", 9, "--out", "p", status=2).err
    assert "Every setting failed" in cli("sweep", *command[1:5], "--model", "broken", "--out", "q", status=2).err
    with pytest.raises(ln.InputError, match="is a folder"):
        ln.load_model("step_1", revision="step_2")
    assert "Cleared" in cli("cache", "--clear").out and not list(fresh_cache.glob("*.sqlite"))


@pytest.mark.slow
def test_the_table_compiles(tmp_path, distilbert):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    ln.sweep(ZOO, distilbert, patterns=PATTERN, layers="all").write(tmp_path)
    (tmp_path / "a.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{sweep}\end{document}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, capture_output=True)


@pytest.mark.parametrize("name", [DISTILBERT, DISTILGPT2, "sentence-transformers/all-MiniLM-L6-v2"])
def test_half_spaces_beat_frequencies_and_their_control(name, tmp_path):
    gold = ln.load_dataset("animals").gold
    labels = gold.select(gold.objects[::2])
    shuffled = ln.Context(labels.objects, labels.attributes, np.random.default_rng(0).permutation(labels.incidence))
    real, control = (ln.half_spaces(name, gold.objects, given) for given in (labels, shuffled))
    frequency = ln.evaluate(real, gold).baselines["attribute frequency"]["auc"]
    assert ln.evaluate(real, gold)["auc"] > frequency + 0.03 and not real.warnings
    assert ln.evaluate(control, gold)["auc"] < frequency and control.verdict.level == "unknown"
    again = ln.load_run(ln.write_run(real, tmp_path))
    assert again.scores.equals(real.scores) and again.context().select(labels.objects) == labels


def test_half_spaces_refuse_too_little(distilbert):
    with pytest.raises(ln.InputError, match="3 or more labelled"):
        ln.half_spaces(distilbert, ZOO.objects, ZOO.select(["duck", "lion"]))
    assert ln.half_spaces(distilbert, ZOO.objects, ZOO.select(ZOO.objects[:4]), layer=-2).reader.models[0].layer == 5


def test_a_comparisons_counts_are_those_of_its_picture():
    for random in map(np.random.default_rng, range(10)):
        table = random.random((7, 4)) < 0.5
        comparison = ln.compare(run_of(context_of(table)), run_of(context_of(table ^ (random.random((7, 4)) < 0.15))))
        diagram = comparison.first.lattice().draw(against=comparison.second)
        assert sum(box.differs for box in diagram.boxes) == comparison.summary["concepts, only first"]
    assert "first: me (by hand)" in str(comparison)


def test_every_layer_is_scored_as_the_last_is(distilbert, tmp_path):
    from matplotlib.figure import Figure

    data, pattern = ln.load_dataset("regions"), "The official language of {object} is {attribute}."
    gold = data.gold.select(data.gold.objects[::6])
    words = gold.objects, gold.attributes
    swept = ln.sweep(gold.to_pandas(), distilbert, patterns=pattern, layers="all")
    early, last = (ln.probe(distilbert, pattern, *words, layer=layer) for layer in (1, 6))
    assert early.evidence.blend.choice < 0.1 < 0.7 < last.evidence.blend.choice  # left to themselves
    assert np.allclose(swept.scores[6], last.scores, atol=1e-2) and not np.allclose(
        swept.scores[1], early.scores, atol=1e-2
    )
    assert "scored as a blend" in (swept.write(tmp_path / "o") / "report.html").read_text()
    swept = ln.sweep(gold, distilbert, patterns=pattern, layers="all", scoring="choice")
    for layer in 1, 6:
        alone = ln.probe(distilbert, pattern, *words, layer=layer, direction="attribute", calibrate=False)
        scored = ln.evaluate(alone, gold.write(tmp_path / "gold.csv"))
        assert swept.table.loc[layer, ["auc", "f1"]].tolist() == pytest.approx([scored["auc"], scored["f1"]], abs=1e-3)
        assert np.allclose(swept.scores[layer], alone.scores, atol=1e-2) and swept.scores[layer].layer == layer
    axes = Figure().subplots()
    assert swept.figure(ax=axes) is axes.figure
    assert [len(line.get_xdata()) for line in axes.lines if line.get_linestyle() == "-"] == [7]
    assert "scored as a choice" in (swept.write(tmp_path / "o") / "report.html").read_text()
    fixed = ln.sweep(tmp_path / "gold.csv", distilbert, patterns=pattern, layers="all", scoring="contrast").table
    assert set(fixed.regime) == {"contrast"} and fixed.rule.nunique() == 1
    assert swept.table.auc[6] > swept.table.auc_control[6] + 0.05


@pytest.mark.filterwarnings("ignore:.*gold objects")
def test_every_checkpoint_is_scored_as_the_last_is(distilbert, tmp_path):
    untrained = type(distilbert.network)(distilbert.network.config)
    for name, network in ("start", untrained), ("end", distilbert.network):
        network.save_pretrained(tmp_path / name)
        distilbert.tokenizer.save_pretrained(tmp_path / name)
    gold, pattern = ln.load_dataset("regions").gold, "The official language of {object} is {attribute}."
    table = ln.sweep(gold.select(gold.objects[::6]), tmp_path, patterns=pattern, revisions=["start", "end"]).table
    assert table.revision.tolist() == ["start", "end"]
    assert table.f1[1] == ln.evaluate(ln.probe(distilbert, pattern, gold.objects[::6], gold.attributes), gold)["f1"]


def test_half_spaces_are_judged_by_their_control_and_compared_only_with_each_other(distilbert):
    gold = ln.load_dataset("animals").gold
    noise = ln.Context(gold.objects[:30], gold.attributes[:4], np.random.default_rng(0).random((30, 4)) < 0.6)
    swept = ln.sweep(noise, distilbert, patterns=PATTERN, layers=[3, 6], readers=["probe", "half-spaces"])
    assert set(swept.table.verdict) == {"unknown"} and swept.table.reference.tolist() == [False, True, False, True]
    assert swept.table.auc_diff[2] == pytest.approx(swept.table.auc[2] - swept.table.auc[3])
    assert len(swept.differences) == 2


def test_rows_that_were_filled_in_do_not_make_a_table_usable():
    table = context_of(np.random.default_rng(0).random((40, 6)) < 0.3)
    assert run_of(table, sure=0.1).with_labels(table.select(table.objects[:25])).verdict.level == "rough"
