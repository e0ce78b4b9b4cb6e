"""Groups are true of their table, and survive the trip to other programs."""

import html
import shutil
import subprocess
from pathlib import Path

import numpy as np
import owlrl
import pandas as pd
import pytest
import rdflib
from conftest import context_of, edits_of, need_dataset, run_of, run_python
from rdflib import OWL, RDF, RDFS, SKOS

import lattice_nb as ln
from lattice_nb.evaluation.datasets import known_classes

AWKWARD = ['say "hi"', "a/b\\c", "crème brûlée", "R&D 100% a_b", "<b>#1</b>", "..", "$x^2$ {~}", "[a]"]


def random_table(seed):
    random = np.random.default_rng(seed)
    n, m = random.integers(1, 40), random.integers(1, 10)
    return context_of((random.random((4, m)) < 0.5)[random.integers(4, size=n)] ^ (random.random((n, m)) < 0.12))


@pytest.mark.parametrize("seed", range(60))
def test_everything_that_a_group_says_is_true(seed):
    table, size = random_table(seed), 1 + seed % 12
    found, has = ln.taxonomy(table, size), {g: set(table.intent(g)) for g in table.objects}
    assert len(found) <= size and len({group.name for group in found}) == len(found)
    for group in found:
        wrong = {g: (set(group.attributes) - has[g]) | (set(group.lacks) & has[g]) for g in group.objects}
        assert {g: set(m) for g, m in group.exceptions.items()} == {g: m for g, m in wrong.items() if m}
        fits = {g for g in table.objects if has[g] >= set(group.marks) and not has[g] & set(group.lacks)}
        assert fits == set(group.objects) - group.misfits
        assert all(2 * len(wrong[g] & {*group.marks, *group.lacks}) <= len(group.marks + group.lacks) for g in wrong)
        assert all(set(group.objects) < set(parent.objects) for parent in group.parents)
    covered = {(g, m) for group in found for g in group.objects for m in group.attributes if m in has[g]}
    assert found.explained == pytest.approx(len(covered) / table.crosses if table.crosses else 1)
    assert set(found.unplaced) == set(table.objects).difference(*(group.objects for group in found))


@pytest.mark.parametrize(
    "cells, groups",
    [
        (np.ones((0, 0)), 0),
        (np.ones((0, 3)), 0),
        (np.ones((3, 0)), 0),
        (np.zeros((3, 3)), 0),
        ([[1, 0, 1]], 1),
        (np.ones((5, 4)), 1),
    ],
)
def test_degenerate_tables(cells, groups, cli):
    assert len(ln.taxonomy(context_of(cells))) == groups
    context_of(cells).write("t.json")
    cli("lattice", "t.json", "--out", "o")
    assert len(pd.read_csv("o/taxonomy.csv")) == groups and rdflib.Graph().parse("o/taxonomy.ttl")


def test_zoos_classes_are_found():
    need_dataset("zoo")
    groups = [set(group.objects) for group in ln.taxonomy(ln.load_dataset("zoo").gold, 20)]
    assert np.mean([max(len(c & g) / len(c | g) for g in groups) for c in known_classes("zoo").values()]) >= 0.9


@pytest.mark.parametrize("seed", range(10))
def test_a_partial_diagram_counts_what_its_labels_say(seed):
    table = context_of(np.random.default_rng(seed).random((40, 7)) < 0.55)
    boxes, labels = table.lattice().draw(max_concepts=12, max_names=7).boxes, []
    for box in boxes:
        labels.append(frozenset(text.removeprefix("& ") for text, style in box.lines if style == "attribute"))
        assert int(box.lines[-1][0].split()[0]) == len(table.extent(labels[-1]))
    objects = [text for box in boxes for text, style in box.lines if style == "object"]
    assert len(set(labels)) == len(labels) and len(set(objects)) == len(objects)


def contradictions(graph):
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    return [str(text) for _, predicate, text in graph if predicate.endswith("#error")]


def awkward_table():
    cells = np.kron(np.eye(2), np.ones((8, 4)))
    cells[0, 1] = cells[9, 6] = 0
    return ln.Context([*AWKWARD, *(f"{name}!" for name in AWKWARD)], AWKWARD, cells)


def test_the_ontology_is_consistent_and_would_not_be_if_it_ignored_exceptions(tmp_path):
    found = ln.taxonomy(awkward_table(), 2)
    graph, BASE = rdflib.Graph().parse(found.write(tmp_path / "t.ttl")), rdflib.Namespace(found.tree.base)
    assert set(AWKWARD) <= set(map(str, graph.objects(None, SKOS.prefLabel))) and not contradictions(graph)
    assert len(set(graph.subject_objects(BASE.hasAttribute))) == awkward_table().crosses, "nothing more is inferred"

    graph = rdflib.Graph().parse(tmp_path / "t.ttl")
    lacking = set(graph.objects(None, OWL.targetIndividual))
    group, usual = next(pair for pair in graph.subject_objects(BASE.typicallyHas) if pair[1] in lacking)
    rash = rdflib.BNode()
    graph.add((group, RDFS.subClassOf, rash))
    for fact in (RDF.type, OWL.Restriction), (OWL.onProperty, BASE.hasAttribute), (OWL.hasValue, usual):
        graph.add((rash, *fact))
    assert contradictions(graph)


@pytest.mark.slow
def test_the_tikz_compiles(tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("install pdflatex, with TikZ")
    ln.taxonomy(awkward_table(), 6).draw().save(tmp_path / "groups.tex")
    awkward_table().lattice().draw(labels="full", max_names=9).save(tmp_path / "lattice.tex")
    body = r"\begin{document}\input{groups}\newpage\input{lattice}\end{document}"
    (tmp_path / "page.tex").write_text(r"\documentclass{article}\usepackage{tikz}" + body)
    result = subprocess.run(["pdflatex", "-halt-on-error", "page"], cwd=tmp_path, capture_output=True, errors="replace")
    assert result.returncode == 0, result.stdout
    assert r"R\&D 100\% a\_b" in (tmp_path / "lattice.tex").read_text(encoding="utf-8")


def test_names_win_and_survive_and_the_size_is_kept(cli):
    animals = ln.load_dataset("animals").gold
    run_of(animals).save("run.npz")
    assert "8 groups" in cli("revise", "run.npz", "--groups", 8, "--out", "a").out
    sheet = pd.read_csv("a/taxonomy.csv")
    sheet.loc[2, "name"] = "=Mine"
    sheet.to_csv("edited.csv", index=False, sep=";", encoding="utf-16")
    cli("revise", "a", "--edits", "edited.csv", "--out", "b")
    assert [group.named_by for group in ln.taxonomy(ln.load_run("b"))].count("user") == 1

    # Even when corrections empty the group, neither it nor its name is lost.
    members = set(sheet.objects[2].split("; "))
    blank = pd.DataFrame(0.0, sorted(members), animals.attributes)
    for run, expected in (ln.load_run("b"), members), (ln.load_run("b").with_labels(blank), set()):
        [mine] = [group for group in ln.taxonomy(run) if group.name == "=Mine"]
        assert len(ln.taxonomy(run)) == 8 and set(mine.objects) == expected

    sheet[1:].to_csv("fewer.csv", index=False)
    assert "deleting a row removes no group" in cli("revise", "a", "--edits", "fewer.csv", "--out", "d").err
    Path("bad.csv").write_text("group,name\nno such group,x\n")
    assert "line 2: there is no group" in cli("revise", "b", "--edits", "bad.csv", "--out", "c", status=2).err
    Path("again.csv").write_text("group,name\n=Mine,Ours\n")
    printed = cli("revise", "b", "--edits", "again.csv", "--out", "b").out
    assert "Ours [" in printed and "=Mine [" not in printed


def test_taxonomy_is_the_function_whatever_was_imported_first():
    run_python(
        "import lattice_nb.groups.taxonomy as module, lattice_nb as ln; assert callable(ln.taxonomy) and module.Group"
    )


def test_a_name_stays_with_its_attribute_when_corrections_move_the_members(cli):
    winds = dict.fromkeys(["flute", "clarinet", "saxophone", "trumpet"], ["has a reed"])
    table = ln.Context.from_dict(winds | dict.fromkeys(["violin", "cello"], ["has strings"]))
    cells = table.to_pandas().assign(**{"is blown": lambda t: t["has a reed"]})
    run_of(ln.Context.from_pandas(cells), sure=8).save("run.npz")
    Path("names.csv").write_text("group,name\nhas a reed,Reeds\n")
    Path("c.csv").write_text("object,attribute,value\nflute,has a reed,no\ntrumpet,has a reed,no\n")
    printed = cli("revise", "run.npz", "--edits", "names.csv", "--edits", "c.csv", "--out", "a").out
    [reeds] = [group for group in ln.taxonomy(ln.load_run("a")) if group.name == "Reeds"]
    assert set(reeds.objects) == {"clarinet", "saxophone"} and "lost 'flute', 'trumpet'" in printed
    assert "lost 'flute', 'trumpet'" in html.unescape(Path("a/report.html").read_text(encoding="utf-8"))
    assert "Probably wrong" in Path("a/taxonomy.ttl").read_text()


@pytest.mark.parametrize("seed", range(40))
def test_only_its_own_row_moves_an_object_into_or_out_of_a_named_group(seed):
    table, random = random_table(seed), np.random.default_rng(seed)
    before = ln.taxonomy(run := run_of(table, sure=8), 6)
    names = {group.name: f"mine {i}" for i, group in enumerate(before) if i % 2 == 0}
    run = ln.revise(ln.revise(run, groups=6), edits=edits_of(*[("rename", *pair) for pair in names.items()]))
    assert [g.objects for g in ln.taxonomy(run)] == [g.objects for g in before], "naming changes no group"

    cells = table.to_pandas() ^ (random.random(table.shape) < 0.08)
    same = set(cells.index[(cells == table.to_pandas()).all(axis=1)])
    after = {group.name: group for group in ln.taxonomy(run.with_labels(cells.astype(float)))}
    for old, new in names.items():
        [was] = [group for group in before if group.name == old]
        assert set(after[new].objects) & same == set(was.objects) & same


VEHICLES = {
    "car": ["has wheels", "has an engine"],
    "bus": ["has wheels", "has an engine"],
    "bicycle": ["has wheels", "small, light"],
    "airliner": ["has wheels", "has an engine", "can fly"],
    "helicopter": ["has an engine", "can fly"],
    "glider": ["can fly", "small, light"],
    "canoe": ["floats", "small, light"],
    "ferry": ["floats", "has an engine"],
}


@pytest.mark.parametrize(
    "label, members",
    [
        ("can fly", "airliner helicopter glider"),
        ("has wheels, not: can fly", "car bus bicycle"),
        ("Not:can fly & Has Wheels", "car bus bicycle"),
        ("small, light, not: floats", "bicycle glider"),
    ],
)
def test_any_label_defines_a_group(label, members, cli):
    ln.Context.from_dict(VEHICLES).write("t.csv")
    edits_of(("add", "mine", ""), ("define", "mine", label)).to_csv("e.csv", index=False)
    cli("lattice", "t.csv", "--edits", "e.csv", "--groups", 1, "--out", "o")
    sheet = pd.read_csv("o/taxonomy.csv", index_col="name")
    assert len(sheet) == 2 and set(sheet.objects["mine"].split("; ")) == set(members.split())


def named(run, folder, text):
    (folder / "names.csv").write_text(text)
    return ln.revise(run, edits=folder / "names.csv")


@pytest.mark.parametrize(
    "lines, message",
    [
        ("can flie,x", "line 2: there is no group 'can flie'. The nearest is 'can fly'"),
        ('"has wheels, not: can fly",x', "line 2: there is no group"),
        ("floats,x\nFloats,y", "line 3: 'Floats' was already named 'x'"),
        ("floats,x\ncan fly,x", "Two groups"),
        ("floats,can fly", "line 2: the name 'can fly' is taken"),
        ("has wheels, not: can fly,land", "line 2: 'land' is under no heading"),
    ],
)
def test_a_line_of_names_must_identify_one_group(tmp_path, lines, message):
    with pytest.raises(ln.InputError, match=message):
        named(run_of(ln.Context.from_dict(VEHICLES)), tmp_path, f"group,name\n{lines}\n")


@pytest.mark.parametrize("header", ["group,name\n", ""])
def test_two_groups_can_swap_names_and_are_then_told_apart_by_id(tmp_path, header):
    run = named(run_of(ln.Context.from_dict(VEHICLES)), tmp_path, f"{header}floats,can fly\ncan fly,floats\n")
    [boats] = [group for group in ln.taxonomy(run) if group.name == "can fly"]
    assert set(boats.objects) == {"canoe", "ferry"}
    with pytest.raises(ln.InputError, match="'floats' could be .* Write the id"):
        named(run, tmp_path, f"{header}floats,boats\n")
    assert named(run, tmp_path, f"{header}{boats.id},boats\n").tree.node[boats.id].name == "boats"


def test_a_small_table_has_a_group_for_each_attribute():
    table = ln.Context.from_dict(VEHICLES)
    assert {frozenset(table.extent(m)) for m in table.attributes} <= {frozenset(g.objects) for g in ln.taxonomy(table)}


def test_a_sparse_table_gets_plain_labels():
    names = [group.name for group in ln.taxonomy(ln.load_dataset("regions").gold)]
    assert {"English", "French", "Spanish", "Arabic"} <= set(names) and not any("not:" in name for name in names)


def test_an_older_sheet_renames_only_what_was_edited_and_other_columns_are_refused(cli):
    ln.write_run(run_of(ln.load_dataset("animals").gold), "a")
    sheet = pd.read_csv("a/taxonomy.csv")
    Path("e.csv").write_text(f"action,subject,target\nrename,{sheet.id[0]},first\nmove,lion,\n")
    cli("revise", "a", "--edits", "e.csv", "--groups", 9, "--out", "b")
    kept = sheet.id.isin(pd.read_csv("b/taxonomy.csv").id)
    gone, second = sheet.index[~kept][0], sheet.index[kept][1]
    sheet.assign(name=sheet.name.mask(sheet.index == gone, "second")).to_csv("old.csv", index=False)
    assert "there is no group" in cli("revise", "b", "--edits", "old.csv", "--out", "c", status=2).err
    sheet.assign(name=sheet.name.mask(sheet.index == second, "second")).to_csv("old.csv", index=False)
    cli("revise", "b", "--edits", "old.csv", "--out", "c")
    assert {group.name for group in ln.taxonomy(ln.load_run("c")) if group.named_by == "user"} == {"first", "second"}
    for column in "objects", "parents":
        for form in sheet, sheet.drop(columns=["id", "check"]):  # the second is as earlier releases wrote it
            form.assign(**{column: form[column].astype(object).mask(form.index == 2, "lion")}).to_csv(
                "x.csv", index=False
            )
            said = cli("revise", "a", "--edits", "x.csv", "--out", "d", status=2).err
            assert f"line 4: the column '{column}'" in said and "file of edits" in said


def test_the_surest_members_stand_for_a_group():
    table = ln.Context(["lamp", "ring", "brooch", "sofa"], ["is jewellery"], [[1], [1], [1], [0]])
    [group] = ln.taxonomy(run_of(table, np.array([[0.2], [3], [5], [4]])))
    assert group.objects == ("brooch", "ring", "lamp")


def test_a_picture_says_when_a_top_group_stands_in_a_lower_row():
    def caption(count):
        objects = [f"object {i}" for i in range(3 * count)]
        table = [[i // 3 == j for j in range(count)] for i in range(len(objects))]
        tree = ln.taxonomy(ln.Context(objects, [f"is of sort {j}" for j in range(count)], table), count)
        assert len([group for group in tree if not group.parents]) == count
        return tree.draw().caption

    assert "has no parent" in caption(12)
    assert "has no parent" not in caption(3)
