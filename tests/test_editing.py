"""The taxonomy stays put, takes edits, and loses nobody's work."""

import csv
import subprocess
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import owlrl
import pandas as pd
import pytest
import rdflib
from conftest import context_of, edits_of, run_of, run_python, shape_of
from rdflib import OWL, RDF, RDFS, SKOS

import lattice_nb as ln
from lattice_nb.fca.context import little_zoo
from lattice_nb.files.rows import Row, Rows, identified
from lattice_nb.groups.ontologies import iri_of, turtle
from lattice_nb.models.access import Access
from lattice_nb.models.cards import Card
from lattice_nb.readers.reading import Reader, odds_reading
from lattice_nb.runs.cells import cells_of, read_table, typed_run
from lattice_nb.runs.cells import run_of as run_from

pytestmark = pytest.mark.filterwarnings("ignore::lattice_nb.LatticeWarning")


@dataclass(frozen=True, kw_only=True)
class SeededReader(Reader):
    """Gives each name a row of its own, near one of four prototypes."""

    name: str = "seeded"

    def read(self, cells, access):
        prototypes = np.random.default_rng(0).choice([-3, 3], (4, len(cells.attributes)))
        seeds = (np.random.default_rng(zlib.crc32(name.encode())) for name in cells.objects)
        said = [prototypes[random.integers(4)] + random.normal(0, 2, len(cells.attributes)) for random in seeds]
        return odds_reading(self, said, cells)


def seeded_run(seed, objects=30):
    cells = cells_of([f"thing {seed}.{i}" for i in range(objects)], [f"m{j}" for j in range(7)])
    return run_from(cells, read_table(SeededReader(models=(Card("none"),)), cells, Access()))


def random_edit(run, random, step):
    groups, pick = [group.name for group in ln.taxonomy(run)] or ["none"], lambda some: str(random.choice(some))
    return [
        (pick(["yes", "no"]), pick(run.objects), pick(run.attributes)),
        ("rename", pick(groups), f"name; {step}"),
        ("merge", pick(groups), pick(groups)),
        ("delete", pick(groups), ""),
        ("parent", pick(groups), pick([*groups, ""])),
        ("move", pick(run.objects[:8]), pick([*groups, ""])),
        ("add", f"group > {step}", pick([*groups, ""])),
        ("define", pick(groups), f"{pick(run.attributes[:3])}, not: {pick(run.attributes[3:])}"),
    ][random.integers(8)]


def check_exports(run, folder):
    found, folder = ln.taxonomy(run), ln.write_run(run, folder)
    sheet, members = (pd.read_csv(folder / f"{name}.csv", keep_default_na=False) for name in ("taxonomy", "members"))
    owl, skos = (rdflib.Graph().parse(folder / name) for name in ("taxonomy.ttl", "taxonomy.skos.ttl"))

    def parted(cell, separator=";"):
        return [name.strip() for name in next(csv.reader([cell], delimiter=separator, skipinitialspace=True), [])]

    assert sorted(sheet.id) == sorted(group.id for group in found)
    for group in found:
        [row], node = sheet[sheet.id == group.id].itertuples(), iri_of(found, "group", group.id)
        parents = {iri_of(found, "group", parent.id) for parent in group.parents}
        assert (row.name, parted(row.objects)) == (group.name, list(group.objects))
        assert parted(row.parents) == [parent.name for parent in group.parents]
        assert {str(owl.value(one, RDFS.label)) for one in owl.subjects(RDF.type, node)} == set(group.objects)
        assert {one for one in owl.objects(node, RDFS.subClassOf) if isinstance(one, rdflib.URIRef)} == parents
        assert set(skos.objects(node, SKOS.broader)) == parents
        assert skos.value(node, SKOS.prefLabel) == rdflib.Literal(group.name, "en")
    for name, home, others in zip(members.object, members.group, members["also in"]):
        within = [group for group in found if name in group.objects]
        lowest = {group.name for group in within} - {parent.name for group in within for parent in group.parents}
        assert {home, *parted(others)} - {""} == lowest
    assert set(members.object) == {*found.unplaced, *(name for group in found for name in group.objects)}


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_answers_and_new_objects(seed, tmp_path):
    random, run, moves = np.random.default_rng(seed), seeded_run(seed), {}
    for step in range(25):
        edit, before = random_edit(run, random, step), run
        try:
            run = ln.revise(run, objects=[f"new {step}"]) if step % 6 == 5 else ln.revise(run, edits=edits_of(edit))
        except ln.InputError as error:
            assert "cycle" in str(error) or "itself" in str(error) or not ln.taxonomy(run)
            continue
        action, subject, target = ("new", "", "") if step % 6 == 5 else edit
        old, new = shape_of(before), shape_of(run)
        for group in ln.taxonomy(run):
            assert all(set(group.objects) <= set(parent.objects) for parent in group.parents)
            ancestor = group
            for _ in new:
                ancestor = ancestor.parents[0] if ancestor and ancestor.parents else None
            assert ancestor is None, "no cycle"
        named = {id for id, (name, _, _) in old.items() if name == subject and action != "move"}
        for id, (name, parent, _) in old.items():
            if id not in named and parent not in named and (action, name) != ("merge", target):
                assert new[id][:2] == (name, parent)
        if action in ("yes", "no", "new"):
            kept = np.s_[: len(before.objects)]
            free = {*np.array(before.objects)[(before.cut.crosses != run.cut.crosses[kept]).any(axis=1)], f"new {step}"}
            assert old.keys() == new.keys() and all(old[id][2] ^ new[id][2] <= free - set(moves) for id in old)
        moves |= {subject: target} if action == "move" else {}
        assert step % 6 == 5 or shape_of(ln.revise(run, edits=edits_of(edit))) == new, "twice is once"
    again = ln.load_run(run.save(tmp_path / "run.npz"))
    assert str(ln.taxonomy(again)) == str(ln.taxonomy(run)) and ln.taxonomy(again).tree == ln.taxonomy(run).tree
    assert again.sources.equals(run.sources) and again.suggest_cells() == run.suggest_cells()
    redrafted, touched = (
        shape_of(ln.revise(run, regroup=True)),
        [n.id for n in ln.taxonomy(run).tree.nodes if n.touched],
    )
    assert all(redrafted[id][0] == shape_of(run)[id][0] and redrafted[id][2] >= shape_of(run)[id][2] for id in touched)
    if seed < 3:
        check_exports(run, tmp_path / "out")


def members(run):
    return {group.name: set(group.objects) for group in ln.taxonomy(run)}


BIRDS = [("add", "birds", ""), ("define", "birds", "fly"), ("add", "ducks", "birds"), ("move", "duck", "ducks")]


def test_each_action_does_what_the_table_says():
    run = ln.revise(run_of(little_zoo()), edits=edits_of(*BIRDS, ("add", "pets", ""), ("new", "Tom", "pets")))
    assert members(run)["birds"] == {"duck", "eagle", "sparrow"} and members(run)["pets"] == {"Tom"}
    moved = members(ln.revise(run, edits=edits_of(("parent", "ducks", "pets"))))
    assert moved["pets"] == {"Tom", "duck"} and moved["birds"] == {"eagle", "sparrow"}
    merged = ln.revise(run, edits=edits_of(("merge", "birds", "pets"), ("yes", "lion", "fly")))
    assert ln.taxonomy(merged).members().set_index("object").path["duck"] == "pets > ducks"
    assert members(merged)["pets"] == {"Tom", "duck", "eagle", "sparrow", "lion"}
    deleted = ln.revise(run, edits=edits_of(("delete", "ducks", ""), ("no", "duck", "fly"), ("no", "eagle", "fly")))
    assert members(deleted)["birds"] == {"duck", "sparrow"}, "an answer does not undo a move"
    first = ln.taxonomy(run_of(little_zoo()))[0].name
    assert first not in members(ln.revise(run, edits=edits_of(("delete", first, "")), regroup=True))


@pytest.mark.parametrize(
    "line, message",
    [
        ("rename,brids,x", "there is no group 'brids'. The nearest is 'birds'"),
        ("rename,ducks,Birds", "is taken"),
        ("add,g1,", "is taken"),
        ("rename,ducks,", "needs a name"),
        ("parent,birds,ducks", "cycle"),
        ("yes,dukc,fly", "no object 'dukc'"),
        ("define,ducks,flies", "no attribute 'flies'"),
        ("define,ducks,fly, not: swim", "under no heading"),
        ("drop,ducks,", "is no action"),
        ("move,dukc,birds", "no object 'dukc'. The nearest is 'duck'"),
        ("new,Duck,birds", "there is an object 'Duck' already"),
        ("remove,duck,birds", "has no target"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_applied(cli, line, message):
    run_of(little_zoo()).save("run.npz")
    Path("e.csv").write_text("\n".join(["action,subject,target", *map(",".join, BIRDS), line]))
    said = cli("revise", "run.npz", "--edits", "e.csv", "--out", "o", status=2).err
    assert "line 6" in said and message in said and not Path("o").exists()


def test_a_file_can_be_applied_twice_and_can_grow(cli):
    ln.write_run(run_of(little_zoo()), "a")
    swap = [("rename", "birds", "x"), ("rename", "ducks", "birds"), ("rename", "x", "ducks"), ("yes", "lion", "swim")]
    edits_of(*BIRDS, *swap).to_csv("e.csv", index=False)
    assert "'birds' is new, with 1 object" in cli("revise", "a", "--edits", "e.csv", "--out", "a").out
    once, said = shape_of(ln.load_run("a")), cli("revise", "a", "--edits", "e.csv", "--out", "a")
    assert shape_of(ln.load_run("a")) == once and "already applied" in said.err and "No group changed" in said.out
    edits_of(*BIRDS, *swap, ("delete", "birds", "")).to_csv("e.csv", index=False)
    assert "'birds' is gone" in cli("revise", "a", "--edits", "e.csv", "--out", "a").out
    assert not list(Path("a").glob("*kept*"))


def test_a_row_keeps_its_id_and_its_group_when_an_added_object_is_read_at_last():
    start = seeded_run(0)
    run = ln.revise(start, edits=edits_of(("add", "pets", ""), ("new", "Tom", "pets"), ("new", "Rex", "pets")))
    grown = ln.revise(ln.revise(run, objects=["stray"]), objects=["rex"])
    assert grown.objects == (*start.objects, "stray", "Rex") and "Tom" in grown.rows
    assert all(grown.rows.by_id[row.id].label == row.label for row in run.rows.each)
    assert members(grown)["pets"] == {"Tom", "Rex"}


def test_new_objects_that_fit_nowhere_are_listed(cli):
    run = seeded_run(0)
    ln.revise(run, edits=edits_of(*[("delete", group.id, "") for group in ln.taxonomy(run)])).save("run.npz")
    Path("new.txt").write_text("stray\n")
    assert "No group fits 1 new object: 'stray'" in cli("revise", "run.npz", "--objects", "new.txt", "--out", "o").out


def test_an_answer_that_agrees_changes_nothing_and_one_that_does_not_may_spread():
    table = seeded_run(1, 60).context()
    start = run_of(table, sure=np.where(np.arange(7) == 0, 0.5, 3))  # it is unsure about m0
    contrary = [("yes", g, "m0") for g in start.objects if "m0" not in table.intent(g)][:15]
    run = ln.revise(start, edits=edits_of(*contrary))
    flipped = run.cut.crosses != start.cut.crosses
    assert flipped.sum() > 15 and ((run.sources != "read").to_numpy() == flipped).all()
    assert (run.sources == "answered").sum().sum() == 15
    held = ln.revise(start, edits=edits_of(*contrary), spread=False)
    assert (held.cut.crosses != start.cut.crosses).sum() == 15
    disputed = held.context().to_pandas() != (held.scores > held.cut.threshold)
    assert disputed.sum().sum() >= 3 and all(disputed.loc[cell] for cell in held.suggest_cells(3))
    for cell, crossed in run.context().to_pandas().stack().sample(60, random_state=0).items():
        confirmed = ln.revise(run, edits=edits_of(("yes" if crossed else "no", *cell)))
        assert confirmed.context() == run.context() and shape_of(confirmed) == shape_of(run)


def test_an_audit_measures_the_corrected_table():
    truth = context_of(np.random.default_rng(0).random((40, 6)) < 0.5).to_pandas()
    run = run_of(ln.Context.from_pandas(truth.assign(m0=~truth.m0, m1=~truth.m1)), sure=9)

    def audited(run):
        answers = [("yes" if truth.loc[cell] else "no", *cell) for cell in run.audit_cells()]
        return ln.revise(ln.revise(run, edits=edits_of(*answers[:10])), edits=edits_of(*answers[10:]))

    first = audited(run)
    wrong = sum(m in ("m0", "m1") for _, m in run.audit_cells())
    assert wrong and first.verdict.accuracy[0] == (30 - wrong) / 30 and not first.audit_cells()
    second = audited(ln.revise(first, truth[["m0", "m1"]].astype(float), spread=False))
    assert second.verdict.accuracy[0] == 1 and "an audit of the other cells found 30 of 30" in str(second.verdict)


@pytest.mark.parametrize("edit", [("yes", "lion", "swim"), ("add", "pets", "")])
def test_a_run_with_work_in_it_is_kept_before_it_is_replaced(tmp_path, edit):
    fresh = run_of(little_zoo())
    ln.write_run(revised := ln.revise(fresh, edits=edits_of(edit)), tmp_path)
    with pytest.warns(ln.LatticeWarning, match="kept as .*run-kept-1.npz"):
        ln.write_run(fresh, tmp_path)
    ln.write_run(fresh, tmp_path)
    [kept] = map(ln.load_run, tmp_path.glob("run-kept-*"))
    assert shape_of(kept) == shape_of(revised) != shape_of(fresh) and kept.context() == revised.context()


def test_two_revises_at_once_keep_both_sets(tmp_path):
    ln.write_run(run_of(little_zoo()), tmp_path / "a")
    for name in "lion", "shark":
        edits_of(("yes", name, "fly"), ("add", f"{name}s", "")).to_csv(tmp_path / f"{name}.csv", index=False)
    command = [sys.executable, "-c", "from lattice_nb.cli import main; main()", "revise", "a", "--out", "a", "--edits"]
    both = [subprocess.Popen([*command, f"{name}.csv"], cwd=tmp_path) for name in ("lion", "shark")]
    assert [process.wait() for process in both] == [0, 0]
    run = ln.load_run(tmp_path / "a")
    assert run.labelled.sum() == 2 and {"lions", "sharks"} <= members(run).keys()


@pytest.mark.parametrize("renames", range(12))
def test_a_write_that_is_killed_leaves_a_whole_folder(tmp_path, renames):
    script = """import os, sys
from pathlib import Path
from lattice_nb.files.writing import write_folder
write_folder(sys.argv[1], {"a": "old", "b": "old", "c": "old"})
left, replace = iter(range(int(sys.argv[2]))), Path.replace
Path.replace = lambda *paths: os._exit(0) if next(left, None) is None else replace(*paths)
write_folder(sys.argv[1], {"a": "new", "b": "new", "d": "new"})"""
    from lattice_nb.files.writing import check_folder

    run_python(script, tmp_path, renames)
    check_folder(tmp_path, "abcd")
    found = {path.name: path.read_text() for path in tmp_path.glob("?")}
    assert found == (dict.fromkeys("abc", "old") if renames < 5 else dict.fromkeys("abd", "new"))


def test_edits_load_neither_a_model_nor_torch(tmp_path):
    run_of(little_zoo()).save(tmp_path / "run.npz")
    edits_of(*BIRDS, ("no", "duck", "fly")).to_csv(tmp_path / "e.csv", index=False)
    script = "import sys, contextlib; from lattice_nb.cli import main\nwith contextlib.suppress(SystemExit): main()\n"
    script += "assert 'torch' not in sys.modules"
    said = run_python(script, "revise", tmp_path / "run.npz", "--edits", tmp_path / "e.csv", "--out", tmp_path / "o")
    assert "'ducks' is new" in said


def test_iris_outlast_a_rename_and_differ_between_tables(cli):
    def groups(folder):
        return set(rdflib.Graph().parse(f"{folder}/taxonomy.skos.ttl").subjects(RDF.type, SKOS.Concept))

    for name, table in ("a", little_zoo()), ("other", little_zoo().transpose()):
        ln.write_run(run_of(table), name)
    edits_of(("rename", "g1", "mine")).to_csv("e.csv", index=False)
    cli("revise", "a", "--edits", "e.csv", "--out", "b")
    cli("revise", "b", "--base-iri", "https://example.com/zoo", "--out", "c")
    cli("revise", "c", "--regroup", "--out", "c")
    assert groups("a") == groups("b") and not groups("a") & groups("other")
    assert rdflib.URIRef("https://example.com/zoo/group/g1") in groups("c")
    assert "is not an IRI" in cli("revise", "a", "--base-iri", "my zoo", "--out", "d", status=2).err
    found = ln.taxonomy(ln.Context(["..", ".._", "..;"], ["a"], [[1], [1], [0]]))
    assert len({iri_of(found, "object", name) for name in found.context.objects}) == 3


def test_a_class_is_restricted_by_its_definition_alone():
    edits = edits_of(("add", "divers", ""), ("define", "divers", "swim, not: fly"))
    found = ln.taxonomy(ln.revise(run_of(little_zoo()), edits=edits))
    [divers], graph = [group for group in found if group.name == "divers"], rdflib.Graph().parse(data=turtle(found))
    conditions = list(graph.objects(iri_of(found, "group", divers.id), RDFS.subClassOf))
    denied = [graph.value(one, OWL.complementOf) for one in conditions]
    values = {(bool(no), graph.value(no or one, OWL.hasValue)) for one, no in zip(conditions, denied)}
    assert "hunt" in divers.attributes
    assert values == {(False, iri_of(found, "attribute", "swim")), (True, iri_of(found, "attribute", "fly"))}
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    for group in found:
        assert len(set(graph.subjects(RDF.type, iri_of(found, "group", group.id)))) == len(group.objects)


def test_an_edit_finds_an_object_by_its_id_and_never_guesses_between_namesakes():
    rows = Rows(tuple(identified([Row("Light", key="A1"), Row("Light", key="C1"), Row("Bag", key="G5")])))
    run = ln.revise(typed_run([[-3], [3], [-3]], rows, ["is worn"]), edits=edits_of(("add", "mine", "")))
    revised = ln.revise(run, edits=edits_of(("move", "g5", "mine"), ("yes", "A1", "is worn")))
    assert ln.taxonomy(revised).members().group.tolist() == ["is worn", "is worn", "mine"]
    with pytest.raises(ln.InputError, match=r"row 1: 'Light' could be 'Light \(A1\)', 'Light \(C1\)'"):
        ln.revise(run, edits=edits_of(("move", "Light", "mine")))
