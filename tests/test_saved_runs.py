"""A saved run opens as it was saved. fixtures/run-v*.json hold what the release that wrote each fixture gave it."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import edits_of, shape_of

import lattice_nb as ln
from lattice_nb.runs import storage, tables
from lattice_nb.runs.old import converting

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
    assert (
        again.tensor.equals(run.tensor)
        and again.options == run.options
        and again.reader == run.reader
        and again.origin == run.origin
    )


@pytest.mark.parametrize("version", [1, 2])
def test_new_defaults_do_not_reach_a_saved_run(version, tmp_path, monkeypatch):
    path = FIXTURES / "run-v1-contrast.npz"
    path = path if version == 1 else ln.load_run(path).with_options().save(tmp_path / "run.npz")
    before, weigh = ln.load_run(path), tables.weigh
    monkeypatch.setattr(tables, "weigh", lambda tensor, _, kinds: weigh(tensor, False, kinds))
    after = ln.load_run(path)
    assert after.scores.equals(before.scores) and after.context() == before.context()
    assert after.context(threshold=0.8) == before.context(threshold=0.8)
    assert after.with_options().context() != before.context()


def test_a_fault_of_ours_is_not_blamed_on_the_file(monkeypatch):
    monkeypatch.setattr(converting, "version_1_results", lambda *_: {}["ours"])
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
    for run in opened, ln.load_run(opened.save(tmp_path / "run.npz")):
        assert run.scores.values.tolist() == pinned["scores"] and run.confidence.values.tolist() == pinned["confidence"]
        assert run.context().incidence.tolist() == pinned["crosses"] and str(run.verdict) == pinned["verdict"]
        assert without_examples(str(ln.taxonomy(run))) == without_examples(pinned["taxonomy"])
        assert [card.plain() for card in run.reader.models] == pinned["record"]["models"]


def without_examples(outline):
    """Each group's depth, name and size. The example members may differ."""
    return [line.split(" | ")[0] for line in outline.splitlines()]


@pytest.mark.parametrize("name, members", json.loads((FIXTURES / "groups-v2.json").read_text()).items())
def test_each_group_of_versions_1_and_2_has_the_members_that_it_had(name, members, tmp_path):
    opened = ln.load_run(FIXTURES / f"{name}.npz")
    for run in opened, ln.load_run(opened.save(tmp_path / "run.npz")):
        assert {group.name: sorted(group.objects) for group in ln.taxonomy(run)} == members


@pytest.mark.filterwarnings("ignore::lattice_nb.LatticeWarning")
@pytest.mark.parametrize("name", [*(f"v2-{kind}" for kind in V2), "v3-probe", "v3-own-head"])
def test_an_old_run_takes_new_objects(name):
    before = ln.load_run(FIXTURES / f"run-{name}.npz")
    after = ln.revise(before, objects=[before.objects[0].upper(), "owl"])
    assert after.objects == (*before.objects, "owl") and (after.labelled[:-1] == before.labelled).all()
    assert after.reader.models == before.reader.models
    assert {(g.id, g.name) for g in ln.taxonomy(after)} == {(g.id, g.name) for g in ln.taxonomy(before)}
    for said in {"log_odds", "log_prob"} & set(after.tensor) if "half-spaces" not in name else ():  # fitted again
        assert after.tensor[said][:-1].equals(before.tensor[said]) and after.tensor[said][-1].notnull().all()
    assert ("newer wording" in str(after.verdict)) == (name == "v2-ask")


V3 = json.loads((FIXTURES / "run-v3.json").read_text())


@pytest.mark.parametrize("kind", V3)
def test_version_3_opens_whole_and_stays_so(kind, tmp_path):
    pinned, opened = V3[kind], ln.load_run(FIXTURES / f"run-v3-{kind}.npz")
    for run in opened, ln.load_run(ln.write_run(opened, tmp_path)):
        assert [list(run.objects), list(run.attributes)] == [pinned["objects"], pinned["attributes"]]
        assert run.scores.values.round(6).tolist() == pinned["scores"]
        assert run.confidence.values.round(6).tolist() == pinned["confidence"]
        assert ["".join(np.where(row, "X", ".")) for row in run.context().incidence] == pinned["crosses"]
        assert (run.labelled.sum(), len(run.texts), run.tree.base) == (
            pinned["answered"],
            pinned["texts"],
            pinned["base"],
        )
        assert str(run.verdict) == pinned["verdict"] and [*map(list, run.audit_cells())] == pinned["audit"]
        found = ln.taxonomy(run)
        groups = {id: [name, parents[:1], members] for id, (name, parents, members) in pinned["groups"].items()}
        assert {g.id: [g.name, [p.id for p in g.parents], sorted(g.objects)] for g in found} == groups
        assert found.members().to_csv(index=False, lineterminator="\n") == pinned["members"]


@pytest.mark.parametrize("kind, name", [("probe", "pebble"), ("list", "unicorn")])
def test_an_object_that_an_edit_added_has_a_group_and_no_row_in_the_table(kind, name):
    run = ln.load_run(FIXTURES / f"run-v3-{kind}.npz")
    assert name not in run.objects and ln.taxonomy(run).members().set_index("object").group[name]
    assert name in ln.taxonomy(ln.revise(run, edits=edits_of(("move", name, "")))).unplaced


@pytest.mark.filterwarnings("ignore::lattice_nb.LatticeWarning")
@pytest.mark.parametrize("kind", V3)
def test_an_answer_that_agrees_moves_nothing_in_version_3(kind):
    run = ln.load_run(FIXTURES / f"run-v3-{kind}.npz")
    g, m = run.suggest_cells(1)[0]
    after = ln.revise(run, edits=edits_of(("yes" if m in run.context().intent(g) else "no", g, m)))
    assert after.context() == run.context() and shape_of(after) == shape_of(run)


def test_a_second_parent_becomes_a_further_membership():
    [(parents, members)] = [(above, names) for _, above, names in V3["second-parent"]["groups"].values() if above[1:]]
    run = ln.load_run(FIXTURES / "run-v3-second-parent.npz")
    assert ln.taxonomy(run).members().set_index("object")["also in"][members].all()
    assert all(set(members) < shape_of(run)[id][2] for id in parents)


@pytest.mark.parametrize("version", [2, 3])
def test_a_sheet_that_an_old_release_wrote_renames_what_was_edited(version, tmp_path):
    run = ln.load_run(FIXTURES / f"run-v{version}-second-parent.npz")
    sheet = (FIXTURES / f"taxonomy-v{version}.csv").read_text().replace("hibernates,hibernates", "hibernates,sleepers")
    (tmp_path / "names.csv").write_text(sheet)
    before, after = shape_of(run), shape_of(ln.revise(run, edits=tmp_path / "names.csv"))
    assert [after[id][0] for id in before if after[id] != before[id]] == ["sleepers"]


def test_a_run_whose_reader_is_gone_opens_whole_and_says_what_it_cannot_do(tmp_path):
    run = ln.load_run(ln.load_run(FIXTURES / "run-v3-other-reader.npz").save(tmp_path / "run.npz"))
    assert run.reader.unknown == {"mood": "hopeful"}
    assert ln.revise(run, edits=edits_of(("yes", "lion", "swim"))).context().intent("lion") == ("swim", "hunt")
    with pytest.raises(ln.InputError, match="'by hand', a reader that this program does not have"):
        ln.revise(run, objects=["owl"])


def test_a_file_from_a_later_release_is_named_and_never_overwritten(tmp_path, monkeypatch):
    run, file = ln.load_run(FIXTURES / "run-v3-list.npz"), tmp_path / "run.npz"
    with monkeypatch.context() as later:
        later.setattr(storage, "VERSION", storage.VERSION + 1)
        content = run.save(file).read_bytes()
    with pytest.raises(ln.InputError, match="Upgrade"):
        ln.load_run(file)
    with pytest.warns(ln.LatticeWarning, match="kept as"):
        run.save(file)
    assert (tmp_path / "run-kept-1.npz").read_bytes() == content
