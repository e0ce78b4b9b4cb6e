"""Corrections, new words and attribute exploration."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import DISTILBERT, SMOL, context_of, run_of, run_python

import lattice_nb as ln
from lattice_nb.fca.context import little_zoo
from lattice_nb.models.engine import Engine

pytestmark = pytest.mark.filterwarnings("ignore:The model", "ignore:With fewer")


def corrections(*lines):
    Path("c.csv").write_text("\n".join(["object,attribute,value", *lines]))
    return "--edits", "c.csv"


def test_corrections_are_single_cells_and_accumulate(cli):
    run_of(little_zoo()).save("run.npz")
    assert "1 by your answers" in cli("revise", "run.npz", *corrections("lion,swim,yes", "duck,fly,"), "--out", "a").out
    cli("revise", "a", *corrections("Eagle,hunt,NO"), "--out", "b")
    run = ln.load_run("b")
    assert run.labelled.sum() == 2 and run.context().intent("lion") == ("hunt", "swim")
    assert pd.read_csv("b/changes.csv").values.tolist() == [["eagle", "hunt", "no", "your answer"]]
    assert "Earlier answers are replaced" in cli("revise", "b", *corrections("eagle,hunt,yes"), "--out", "b").err


@pytest.mark.parametrize(
    "lines, message",
    [
        (["lion,swim,yes", "pengiun,fly,no"], "line 3: there is no object 'pengiun'. The nearest is 'penguin'"),
        (["lion,swims,yes"], "The nearest is 'swim'"),
        (["lion,swim,yes", "duck,fly,no", "LION,swim,no"], "line 4: 'LION', 'swim' contradicts line 2"),
        (["lion,swim,x"], "neither yes nor no"),
    ],
)
def test_a_bad_correction_is_named_and_nothing_is_lost(cli, lines, message):
    ln.write_run(run_of(little_zoo()), "a")
    before = {path: path.read_bytes() for path in Path("a").iterdir()}
    assert message in cli("revise", "a", *corrections(*lines), "--out", "a", status=2).err
    assert before == {path: path.read_bytes() for path in Path("a").iterdir()}


def test_revising_loads_no_model(tmp_path):
    (tmp_path / "c.csv").write_text("duck,fly,no\n")
    script = "import sys, lattice_nb as ln; run = ln.revise(ln.load_run(sys.argv[1]), edits=sys.argv[2])\n"
    script += "ln.write_run(run, sys.argv[3]); assert 'torch' not in sys.modules\n"
    script += "assert not run.context().extent('fly').count('duck')"
    run_python(script, Path(__file__).parent / "fixtures/run-v1-sample.npz", tmp_path / "c.csv", tmp_path / "o")


def test_new_words_cost_only_their_own_cells(cli, smol, monkeypatch):
    zoo, asked, answers = little_zoo(), [], Engine.answers
    ln.ask(smol, zoo.objects, ["can fly"], domain="animals").with_labels(pd.DataFrame({"can fly": [0]}, ["lion"])).save(
        "r"
    )
    monkeypatch.setattr(Engine, "answers", lambda *given: asked.extend(given[3]) or answers(*given))
    Path("objects.txt").write_text("duck\nbat\n")
    Path("attributes.txt").write_text("has fur\n")
    more = ["--objects", "objects.txt", "--attributes", "attributes.txt", "--no-cache"]
    assert "8 new cells" in cli("revise", "r", *more, *corrections("bat,has fur,yes"), "--out", "o").out
    run = ln.load_run("o")
    assert len(asked) == 8 and run.labelled.sum() == 2 and run.models == (SMOL,)
    whole = ln.ask(smol, [*zoo.objects, "bat"], ["can fly", "has fur"], domain="animals")
    assert np.allclose(run.tensor.log_odds, whole.tensor.log_odds, atol=1e-3)


def test_a_probe_takes_new_words_too(distilbert):
    zoo, pattern = little_zoo(), "A {object} can {attribute}."
    grown = ln.revise(
        ln.probe(distilbert, pattern, zoo.objects[:4], zoo.attributes[:2]), None, zoo.objects, zoo.attributes
    )
    assert np.allclose(grown.scores, ln.probe(distilbert, pattern, zoo.objects, zoo.attributes).scores, atol=1e-3)
    assert grown.models == (DISTILBERT,)


def test_the_metrics_leave_out_labelled_cells_and_no_others():
    zoo = little_zoo()
    wrong = zoo.to_pandas()
    wrong.loc["lion"] = ~wrong.loc["lion"]
    run = run_of(ln.Context.from_pandas(wrong), sure=9).with_labels(pd.DataFrame({"hunt": [1]}, ["lion"]))
    assert (ln.evaluate(run, zoo)["precision"], ln.evaluate(run, zoo)["recall"]) == (9 / 11, 1)


def test_the_widget_hands_back_the_revised_run():
    widget = ln.explore(run_of(little_zoo()))
    group = widget.data["taxonomy"]["groups"][0]["name"]
    widget.corrections, widget.edits = [[5, 2, True]], [["rename", group, "mine"], ["rename", "mine", "ours"]]
    assert widget.run.labelled.sum() == 1 and widget.run.context() == widget.context
    assert "ours" in [group.name for group in ln.taxonomy(widget.run)]
    widget.corrections, widget.edits = [], []
    assert widget.context == little_zoo() and "ours" not in str(ln.taxonomy(widget.run))
    for bad in ([[6, 0, True]], [[-1, 0, True]], [[0, 0, "no"]], [[0, 0]], [3]):
        with pytest.raises(ln.InputError, match="is not a correction"):
            widget.corrections = bad


def explored(world, start, file):
    exploration = ln.Exploration(start)
    while asked := exploration.question:
        against = world.check(asked.premise, asked.conclusion).counterexamples
        exploration = exploration.reject(against[-1], world.intent(against[-1])) if against else exploration.accept()
        exploration = ln.Exploration.load(exploration.save(file))  # stopped and resumed at every step
    return exploration


def check_exploration(world, file):
    basis = {(frozenset(rule.premise), frozenset(rule.conclusion)) for rule in world.implications()}
    for start in (world.select([]), world.select(world.objects[::3])):
        accepted = explored(world, start, file).accepted
        assert len(accepted) == len(basis) and {tuple(map(frozenset, rule)) for rule in accepted} == basis
    return len(basis)


def test_exploration_ends_in_the_canonical_basis_of_the_public_contexts(test_data, tmp_path):
    counts = pd.read_csv(test_data / "contexts/counts.csv").query("attributes <= 15")
    found = [
        check_exploration(ln.Context.read(test_data / "contexts" / name), tmp_path / "e.json") for name in counts.file
    ]
    assert len(found) > 10 and found == counts.implications.tolist()


@pytest.mark.parametrize("seed", range(15))
def test_exploration_of_random_tables(seed, tmp_path):
    check_exploration(context_of(np.random.default_rng(seed).random((9, 6)) < 0.3 + seed / 30), tmp_path / "e.json")


def test_a_counterexample_must_be_one_and_must_keep_the_accepted_rules():
    exploration = ln.Exploration(ln.Context(["duck"], ["a", "b", "c"], [[1, 1, 1]]))
    with pytest.raises(ln.InputError, match="no counter-example"):
        exploration.reject("swan", ["a", "b", "c"])
    exploration = exploration.reject("stone", ["a"]).accept()
    with pytest.raises(ln.InputError, match="no counter-example|breaks a rule"):
        exploration.reject("fog", ["c"])
