"""Whatever a user does, in whatever order, and however often, no row and no edit is lost."""

import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import rdflib
from conftest import SMOL, context_of, edits_of, run_of, shape_of
from rdflib import OWL, RDF, SKOS
from test_editing import BIRDS, SeededReader, members, seeded_run
from test_rows import sheet
from test_texts import write

import lattice_nb as ln
from lattice_nb.fca.context import little_zoo
from lattice_nb.files.rows import Row, Rows, identified
from lattice_nb.groups.ontologies import turtle
from lattice_nb.groups.taxonomy import counts_table
from lattice_nb.models.access import Access
from lattice_nb.models.cards import Card
from lattice_nb.runs import cells

pytestmark = pytest.mark.filterwarnings("ignore::lattice_nb.LatticeWarning")


def revised(run, *edits, **options):
    return ln.revise(run, edits=edits_of(*edits), **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


@pytest.fixture
def zoo(cli):
    """The folder `o`, with groups of the user's own."""
    ln.write_run(run := revised(run_of(little_zoo()), *BIRDS, ("add", "pets", "")), "o")
    return run


@pytest.mark.parametrize("again", ["is soft\nholds water\n", "is soft\nis heavy\n"])
def test_asking_again_keeps_the_objects_that_edits_added(cli, again):
    Path("things.txt").write_text("cup\nrug\npan\n")
    Path("kinds.txt").write_text("is soft\nholds water\n")
    command = ["ask", "--objects", "things.txt", "--attributes", "kinds.txt", "--model", SMOL, "--out", "o"]
    cli(*command)
    edits_of(("add", "mine", ""), ("new", "jug", "mine")).to_csv("e.csv", index=False)
    cli("revise", "o", "--edits", "e.csv", "--out", "o")
    Path("kinds.txt").write_text(again)
    cli(*command)
    assert sheet("o/members.csv").object.tolist() == ["cup", "rug", "pan", "jug"]
    assert any(members(ln.load_run(path)).get("mine") == {"jug"} for path in Path("o").glob("run*.npz"))


def test_an_edit_that_was_undone_can_be_made_again(zoo):
    there, back = ("move", "lion", "pets"), ("move", "lion", "birds")
    run = revised(revised(revised(zoo, there), back), there)
    assert members(run)["pets"] == {"lion"}
    run = revised(
        revised(revised(run, ("rename", "pets", "cats")), ("rename", "cats", "pets")), ("rename", "pets", "cats")
    )
    assert members(run)["cats"] == {"lion"}


def test_an_old_file_does_not_undo_later_work(zoo):
    file = [("add", "wild", ""), ("move", "lion", "wild"), ("move", "shark", "wild")]
    with pytest.raises(ln.InputError, match="row 2.*`move lion pets` has overruled it"):
        revised(revised(revised(zoo, *file), ("move", "lion", "pets")), *file)


def test_edits_from_a_report_are_for_its_own_run_and_apply_once(zoo):
    file = edits_of(("move", "lion", "pets")).assign(edit=f"run {zoo.tree.stamp}/a-1-b")
    later = revised(ln.revise(zoo, edits=file), ("move", "lion", "birds"))
    assert shape_of(ln.revise(later, edits=file)) == shape_of(later)
    other = ln.Context(zoo.objects, zoo.attributes, ~little_zoo().incidence)
    with pytest.raises(ln.InputError, match="report of another run"):
        ln.revise(revised(run_of(other), ("add", "pets", "")), edits=file)


@pytest.mark.parametrize("seed", range(6))
def test_a_move_and_a_new_draft_leave_the_hierarchy_as_it_was(seed):
    run = seeded_run(seed, 60)
    child = next(group for group in ln.taxonomy(run) if group.parents)
    stranger = next(name for name in run.objects if name not in child.objects)
    moved = revised(run, ("move", stranger, child.name))
    before, after = shape_of(moved), shape_of(ln.revise(moved, regroup=True))
    assert after[child.id] == before[child.id] and after[child.parents[0].id][0] == child.parents[0].name


def test_groups_nest_only_so_deep(zoo, tmp_path):
    chain = [("add", f"level {i}", f"level {i - 1}" if i else "") for i in range(1050)]
    with pytest.raises(ln.LimitError, match="row 51.*nested 50 deep"):
        revised(zoo, *chain)
    assert (ln.write_run(revised(zoo, *chain[:50]), tmp_path / "deep") / "report.html").exists()


@pytest.mark.parametrize("name", ["audit.csv", "members.csv", "taxonomy.csv"])
def test_a_file_that_excel_holds_open_leaves_the_folder_as_it_was(cli, zoo, monkeypatch, name):
    before, replace = contents("o"), Path.replace

    def as_on_windows(source, target):
        if Path(target).parts[-2:] == ("o", name):
            raise PermissionError(13, "Access is denied", str(source), None, str(target))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    edits_of(("move", "lion", "pets")).to_csv("e.csv", index=False)
    assert f"If {name} is open in another program" in cli("revise", "o", "--edits", "e.csv", "--out", "o", status=2).err
    assert contents("o") == before and shape_of(ln.load_run("o")) == shape_of(zoo)


def test_the_audit_is_filled_in_where_it_lies(cli, zoo):
    (audit := sheet("o/audit.csv")).assign(value="no").to_csv("o/audit.csv", index=False)
    assert "--edits o/audit.csv" in cli("revise", "o", "--regroup", "--out", "o", status=2).err
    cli("revise", "o", "--edits", "o/audit.csv", "--out", "o")
    assert ln.load_run("o").labelled.sum() == len(audit)


def regrouped(table, path, **groups):
    table.assign(group=table.object.map(groups).fillna(table.group)).to_csv(path, index=False)


def test_changes_to_members_csv_are_moves_and_are_never_overwritten(cli, zoo):
    regrouped(sheet("o/members.csv").assign(note="mine"), "o/members.csv", lion="Pets", duck="")
    changed = Path("o/members.csv").read_bytes()
    with pytest.raises(ln.InputError, match="--edits o/members.csv"):
        ln.write_run(zoo, "o")
    cli("revise", "o", "--edits", "o/members.csv", "--out", "o")
    assert ln.load_run("o").tree.edits[len(zoo.tree.edits) :] == (("move", "duck", ""), ("move", "lion", "Pets"))
    assert [path.read_bytes() for path in Path("o/applied").iterdir()] == [changed]


def test_an_older_copy_of_members_csv_moves_only_what_was_changed_in_it(cli, zoo):
    regrouped(sheet("o/members.csv"), "copy.csv", lion="pets")
    later = revised(zoo, ("move", "shark", "pets"), ("rename", "ducks", "waterfowl"), ("remove", "eagle", ""))
    assert ln.revise(later, edits="copy.csv").tree.edits[len(later.tree.edits) :] == (("move", "lion", "pets"),)
    regrouped(sheet("o/members.csv"), "copy.csv", lion="pest")
    with pytest.raises(ln.InputError, match="no group 'pest'. The nearest is 'pets'"):
        ln.revise(later, edits="copy.csv")


def test_other_changes_to_members_csv_are_named(cli):
    rows = Rows(tuple(identified([Row(name, cells=(("Note", "old"),)) for name in ("cup", "rug", "pan")])))
    ln.write_run(cells.typed_run([[3], [3], [-3]], rows, ["is soft"]), "o")
    sheet("o/members.csv").assign(path="is hard").to_csv("copy.csv", index=False)
    assert "path of 'cup' was changed" in cli("revise", "o", "--edits", "copy.csv", "--out", "o", status=2).err
    sheet("o/members.csv").assign(Note=["old", "new", "old"]).to_csv("o/members.csv", index=False)
    said = cli("revise", "o", "--edits", "o/members.csv", "--out", "o").err
    assert "('Note', 'rug')" in said and "is kept as o/applied/members-" in said


def test_a_name_that_several_rows_have_moves_none_of_them():
    rows = Rows(tuple(identified([Row("fig", key="1"), Row("fig", key="2"), Row("Fig", key="3")])))
    with pytest.raises(ln.InputError, match="'fig' could be"):
        revised(cells.typed_run([[3], [3], [-3]], rows, ["is ripe"]), ("move", "fig", ""))


def test_a_row_that_is_filled_in_or_blanked_later_keeps_its_place():
    def week(*names):
        return Rows(tuple(identified([Row(name, key=f"K{i}") for i, name in enumerate(names)])))

    asked = cells.cells_of(week("cup", "", "pan"), ["is soft"])
    run = cells.run_of(asked, cells.read_table(TextReader(models=(Card("none"),)), asked, Access()))
    with pytest.warns(ln.LatticeWarning, match="blank in or gone from the new rows: 'pan'"):
        assert ln.taxonomy(ln.revise(run, objects=week("cup", "rug", ""))).members().object.tolist() == [
            "cup",
            "rug",
            "pan",
        ]


def test_a_large_ontology_has_all_its_individuals():
    found = ln.taxonomy(context_of(np.eye(500)[np.arange(401) % 3]))  # 200,500 cells
    individuals = set(rdflib.Graph().parse(data=turtle(found)).subjects(RDF.type, OWL.NamedIndividual))
    assert sum("/object/" in one for one in individuals) == 401


def test_the_language_of_the_labels_is_the_users_and_is_kept(cli, zoo):
    cli("revise", "o", "--language", "pt-BR", "--out", "o")
    cli("revise", "o", "--regroup", "--out", "o")
    for name in "taxonomy.ttl", "taxonomy.skos.ttl":
        assert rdflib.Literal("pets", "pt-BR") in set(rdflib.Graph().parse(f"o/{name}").objects(None, SKOS.prefLabel))
    assert "not a language code" in cli("revise", "o", "--language", "Deutsch", "--out", "o", status=2).err


def test_the_report_holds_no_other_column_and_no_path(cli, smol, tmp_path):
    for part in smol.network, smol.tokenizer:
        part.save_pretrained(tmp_path / "private" / "tuned")
    write(tmp_path / "private/t.csv", [["Body", "Mail"], ["Cold food", "ann@example.org"], ["Rude", "bo@example.org"]])
    (tmp_path / "private/a.txt").write_text("Item\nis about food\nis about people\n")
    files = ["--objects", tmp_path / "private/t.csv", "--attributes", tmp_path / "private/a.txt"]
    cli("ask", *files, "--text-column", "Body", "--model", tmp_path / "private/tuned", "--out", tmp_path / "o")
    page = Path("o/report.html").read_text(encoding="utf-8")
    assert "Cold food" in page and "ann@example.org" not in page and tmp_path.name not in page
    assert sheet("o/members.csv").Mail.tolist() == ["ann@example.org", "bo@example.org"]


@dataclass(frozen=True, kw_only=True)
class TextReader(SeededReader):
    reads_texts = True


def export(luck, keys, week):
    """Some rows of a shop, in any order. Names and texts repeat, a few rows are blank, and titles change."""
    rows = [
        Row(
            "" if key % 11 == 0 else f"item {key % 7}" + "+" * (week * (key % 5 == 1)),
            "text" * (key % 11 > 5),
            f"K{key}",
        )
        for key in luck.sample(keys, len(keys))
    ]
    return Rows(tuple(identified(rows)))


def some_edits(luck, run, step):
    """A file of edits, which may be refused."""
    ids, rows = [node.id for node in run.tree.nodes] or ["none"], luck.sample(run.rows.each, 3)
    homes = {row.id: luck.choice(ids) for row in rows[:2]}
    of_groups = [
        ("add", f"group {step}", luck.choice([*ids, ""])),
        ("rename", luck.choice(ids), f"name {step}"),
        ("parent", luck.choice(ids), luck.choice([*ids, ""])),
        ("merge", luck.choice(ids), luck.choice(ids)),
        ("delete", luck.choice(ids), ""),
    ]
    of_rows = [("new", f"typed {step}", luck.choice(ids)), ("remove", rows[2].label, ""), ("move", "typo", "")]
    moves = [("move", run.rows.by_id[row].label, home) for row, home in homes.items()]
    return [*luck.sample(of_groups, luck.randint(0, 1)), *moves, *luck.sample(of_rows, luck.randint(0, 1))]


@pytest.mark.parametrize("seed", range(15))
def test_random_edits_new_files_and_repeats(seed):
    luck = random.Random(seed)
    asked = cells.cells_of(first := export(luck, range(24), 0), [f"m{j}" for j in range(6)])
    run = cells.run_of(asked, cells.read_table(TextReader(models=(Card("none"),)), asked, Access()))
    expected, removed, homes, history = {row.key for row in first.each}, set(), {}, []
    for step in range(20):
        kind, edits = luck.choice(["edits"] * 3 + ["file", "regroup"]), some_edits(luck, run, step)
        file = export(luck, luck.sample(range(40), 25), step)
        options = {"edits": {"edits": edits_of(*edits)}, "file": {"objects": file}, "regroup": {"regroup": True}}[kind]
        try:
            before, run = run, ln.revise(run, **options)
        except ln.InputError as error:
            assert kind == "edits" and any(cause in str(error) for cause in ("cycle", "itself", "no group", "'typo'"))
            continue
        expected |= {row.key for row in file.each} if kind == "file" else set()
        for action, subject, target in edits if kind == "edits" else []:
            history.append((action, subject, target))
            row = next((row.key or row.label for row in before.rows.each if row.label == subject), subject)
            heir = target if action == "merge" else before.tree.node[subject].parent if action == "delete" else subject
            homes = {key: heir if home == subject else home for key, home in homes.items()}
            homes |= {row: target} if action in ("move", "new") else {}
            expected, removed = (
                expected | {row} if action == "new" else expected,
                removed | {row} if action == "remove" else removed,
            )

        found = ln.taxonomy(run)
        table = found.members()
        assert sorted(table.id.where(table.id != "", table.object)) == sorted(expected - removed), "no row is lost"
        assert list(run.tree.edits) == history, "no edit is lost"
        for row in [row for row in run.rows.each if (row.key or row.label) in homes]:
            assert run.tree.homes[row.id] == tuple(filter(None, [homes[row.key or row.label]])), "nor undone"
        assert all(path[-1] == id and not run.tree.node[path[0]].parent for id, path in run.tree.paths.items())
        assert all(set(group.objects) <= set(parent.objects) for group in found for parent in group.parents)
        assert counts_table(found)["size"].sum() == len(table) == table.object.nunique()
        if kind != "regroup":
            twice = ln.revise(run, **options)
            assert (twice.rows, twice.tree) == (run.rows, run.tree), "twice is once"
    assert len(history) > 5
