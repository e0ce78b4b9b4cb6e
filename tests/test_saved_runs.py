"""A saved run opens as it was saved. fixtures/run-v*.json hold what the release that wrote each fixture gave it."""

import json
from pathlib import Path

import numpy as np
import pytest

import lattice_nb as ln
from lattice_nb.runs import loading, stages

FIXTURES = Path(__file__).parent / "fixtures"
PINNED = json.loads((FIXTURES / "run-v1.json").read_text())


@pytest.mark.parametrize("kind", PINNED)
def test_version_1_opens_with_its_own_scores_and_keeps_them(kind, tmp_path):
    pinned, run = PINNED[kind], ln.load_run(FIXTURES / f"run-v1-{kind}.npz")
    again = ln.load_run(run.save(tmp_path / "run.npz"))
    # An optimiser takes part once there are labels, and its last digits depend on the processor.
    assert np.allclose(run.scores, pinned["scores"], rtol=0, atol=1e-5 if run.labelled.any() else 1e-10)
    assert again.scores.equals(run.scores) and again.confidence.equals(run.confidence) and again.verdict == run.verdict
    for one in (run, again, ln.load_run(ln.write_run(run, tmp_path / "out"))):
        assert ["".join(np.where(row, "X", ".")) for row in one.context().incidence] == pinned["crosses"]
        assert (one.cut.rule, one.cut.threshold) == (pinned["rule"], pytest.approx(pinned["threshold"], abs=1e-5))
    assert again.tensor.equals(run.tensor) and again.options == run.options and again.record == run.record


@pytest.mark.parametrize("version", [1, 2])
def test_new_defaults_do_not_reach_a_saved_run(version, tmp_path, monkeypatch):
    path = FIXTURES / "run-v1-contrast.npz"
    path = path if version == 1 else ln.load_run(path).with_options().save(tmp_path / "run.npz")
    before, weigh = ln.load_run(path), stages.weigh
    monkeypatch.setattr(stages, "weigh", lambda tensor, _, kinds: weigh(tensor, False, kinds))
    after = ln.load_run(path)
    assert after.scores.equals(before.scores) and after.context() == before.context()
    assert after.context(threshold=0.8) == before.context(threshold=0.8)
    assert after.with_options().context() != before.context()


def test_a_fault_of_ours_is_not_blamed_on_the_file(monkeypatch):
    monkeypatch.setattr(loading, "version_1_results", lambda *_: {}["ours"])
    with pytest.raises(KeyError, match="ours"):
        ln.load_run(FIXTURES / "run-v1-choice.npz")


def test_damage_is_refused_or_harmless(tmp_path):
    run, random = ln.load_run(FIXTURES / "run-v1-labelled.npz"), np.random.default_rng(0)
    whole, refused = run.save(tmp_path / "run.npz").read_bytes(), 0
    for at in random.integers(len(whole), size=300):
        (tmp_path / "run.npz").write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        try:
            opened = ln.load_run(tmp_path)
        except ln.InputError:
            refused += 1
        else:
            assert opened.scores.equals(run.scores) and opened.tensor.equals(run.tensor)
    assert refused > 200


V2 = json.loads((FIXTURES / "run-v2.json").read_text())


@pytest.mark.parametrize("kind", V2)
def test_version_2_opens_whole_and_stays_so(kind, tmp_path):
    pinned, opened = V2[kind], ln.load_run(FIXTURES / f"run-v2-{kind}.npz")
    rebuilt = ln.Run(opened.tensor, opened.options, json.loads(json.dumps(opened.record)))
    assert rebuilt.facts == opened.facts
    for run in opened, ln.load_run(opened.save(tmp_path / "run.npz")):
        assert run.scores.values.tolist() == pinned["scores"] and run.confidence.values.tolist() == pinned["confidence"]
        assert run.context().incidence.tolist() == pinned["crosses"] and str(run.verdict) == pinned["verdict"]
        assert without_examples(str(ln.taxonomy(run))) == without_examples(pinned["taxonomy"])
        assert {key: run.record[key] for key in pinned["record"]} == pinned["record"]


@pytest.mark.filterwarnings("ignore::lattice_nb.LatticeWarning")
@pytest.mark.parametrize("kind", V2)
def test_version_2_takes_new_objects(kind):
    before = ln.load_run(FIXTURES / f"run-v2-{kind}.npz")
    after = ln.revise(before, objects=["Duck", "owl"])
    assert after.objects == (*before.objects, "owl") and (after.labelled[:-1] == before.labelled).all()
    assert after.record["models"] == before.record["models"]
    assert {(g.id, g.name) for g in ln.taxonomy(after)} == {(g.id, g.name) for g in ln.taxonomy(before)}
    if kind != "half-spaces":  # which are fitted again
        said = "log_odds" if kind == "ask" else "log_prob"
        assert after.tensor[said][:-1].equals(before.tensor[said]) and after.tensor[said][-1].notnull().all()
    assert ("newer wording" in str(after.verdict)) == (kind == "ask")


def without_examples(outline):
    """Each group's depth, name, size and further parents. The example members may differ."""
    return [
        (line.split(" | ")[0], [part for part in line.split(" | ") if "also under" in part])
        for line in outline.splitlines()
    ]
