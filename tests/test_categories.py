"""Sorting into the user's own categories, and learning from their moves."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import SMOL, SMOL_360, edits_of, run_python
from test_rows import sheet
from test_texts import write

import lattice_nb as ln
from lattice_nb.files.reading import bundled
from lattice_nb.groups.taxonomy import counts_table
from lattice_nb.models.cards import Card
from lattice_nb.sorting import placing
from lattice_nb.sorting.categories import read_categories, tree_of
from lattice_nb.sorting.student import Signs, Teaching, chances, is_unsure, student_scores

pytestmark = pytest.mark.filterwarnings("ignore::lattice_nb.LatticeWarning")
MINI = "sentence-transformers/all-MiniLM-L6-v2"
COLUMNS = {"objects_column": "Title", "id_column": "SKU", "text_column": "Description"}
PATHS = {"A": "home > lighting", "B": "home > furniture", "C": "jewellery", "D": "home > kitchenware"}
PATHS |= {"E": "to wear > clothing", "F": "to wear > shoes", "G": "bags", "H": "garden tools", "J": "home > bedding"}
SHOP, NEXT = (pd.read_csv(bundled(name)) for name in ("shop.csv", "shop-next.csv"))


@pytest.fixture(scope="module")
def mini():
    return ln.load_encoder(MINI)


@pytest.fixture(scope="module")
def shop(mini):
    return ln.ask(mini, SHOP, categories=PATHS.values(), **COLUMNS)


def paths(run):
    return ln.taxonomy(run).members().set_index("id").path


def right(run):
    return paths(run) == paths(run).index.str[0].map(PATHS)


def revised(run, *edits, **options):
    return ln.revise(run, edits=edits_of(*edits), **options)


def test_the_folder_records_the_encoder_once(shop, tmp_path):
    judged = replace(shop.sorting.sorter, reader=replace(shop.reader, models=(Card("a judge"),)))
    beside = replace(shop, sorting=replace(shop.sorting, sorter=judged))
    for i, (run, names) in enumerate([(shop, [MINI]), (beside, ["a judge", MINI])]):
        recorded = json.loads((ln.write_run(run, tmp_path / str(i)) / "provenance.json").read_text())["models"]
        assert [model["name"] for model in recorded] == names


SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <https://example.org/> .
:a a s:Concept ; s:prefLabel "Karten"@de, "cards"@en ; s:narrower :b .
:b a s:Concept ; s:prefLabel "lost" ; s:definition "Gone, or stolen"@en .
:c a s:Concept ; s:prefLabel "fees"@en .
"""


@pytest.mark.parametrize(
    "name, text",
    [
        ("c.txt", "- cards\n- cards > lost\n\n- fees\n"),
        ("c.csv", "Category\ncards\nCards>lost\nfees\nfees\n"),
        ("c.csv", 'Description;Category\n;cards\n"Gone, or stolen";cards > lost\n;fees\n'),
        ("c.ttl", SKOS),
    ],
)
def test_each_kind_of_file_gives_the_same_tree(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8-sig")
    tree = tree_of(read_categories(tmp_path / name))
    assert [tree.path_of(node) for node in tree.nodes] == ["cards", "cards > lost", "fees"]
    assert tree.nodes[1].description == ("Gone, or stolen" if "stolen" in text else "")


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("c.txt", "cards\n  lost\nfees\n", "'lost' is indented"),
        ("c.txt", "cards\n", "at least two"),
        ("c.txt", "cards >\nfees\n", "empty part"),
        ("c.csv", "category,parent\ncards,\nlost,cards\n", "line 3: write the whole path"),
        ("c.csv", "name,description\ncards,All\nfees,Dear\n", "no column headed 'category'"),
        ("c.csv", "category,description\ncards,All\ncards,Some\nfees,\n", "two descriptions"),
        ("c.ttl", SKOS + ":b s:broader :c .", "'lost' has more than one broader"),
        ("c.ttl", SKOS + ":a s:broader :b .", "within itself"),
        ("c.ttl", "cards", "not readable as SKOS"),
    ],
)
def test_doubtful_categories_are_refused_before_a_model_is_loaded(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ln.InputError, match=message):
        ln.ask("never/loaded", ["a card"], categories=tmp_path / name)


def test_the_tree_is_the_users_and_the_counts_add_up(shop, tmp_path):
    folder = ln.write_run(shop, tmp_path)
    counts, members = sheet(folder / "counts.csv"), sheet(folder / "members.csv")
    assert set(counts.path) == {*PATHS.values(), "home", "to wear", ""} and counts["size"].astype(int).sum() == 60
    assert members.Title.tolist() == SHOP.Title.tolist() and not members["also in"].any()
    assert right(shop).mean() > 0.8 and not (folder / "heatmap.png").exists()
    assert f"About {round(members.confidence.astype(float).sum())} of 60 rows" in str(shop.verdict)
    assert ln.taxonomy(ln.load_run(folder)).members().equals(ln.taxonomy(shop).members())
    exported = tree_of(read_categories(folder / "taxonomy.skos.ttl"))
    assert set(exported.called) >= set(PATHS.values())


def test_two_categories_may_share_a_name(mini):
    run = ln.ask(mini, ["a dog lead", "a phone case"], categories=["pets > extras", "phones > extras"])
    assert ln.taxonomy(run).members().path.tolist() == ["pets > extras", "phones > extras"]
    with pytest.raises(ln.InputError, match="could be 'pets > extras"):
        revised(run, ("move", "a dog lead", "extras"))
    assert ln.taxonomy(revised(run, ("move", "a dog lead", "phones > extras"))).members().path[0] == "phones > extras"


def test_a_move_teaches_unless_told_not_to(mini):
    """The names say nothing, so all that the sorter knows comes from the moves."""
    codes = {letter: f"aisle {i}" for i, letter in enumerate(PATHS)}
    start = ln.ask(mini, SHOP, categories=codes.values(), **COLUMNS)
    moves = [("move", sku, codes[sku[0]]) for sku in SHOP.SKU if sku[1:] in ("01", "02", "03")]
    rest = [sku for sku in SHOP.SKU if sku[1:] > "03"]

    def accuracy(run):
        return (paths(run) == paths(run).index.str[0].map(codes))[rest].mean()

    assert accuracy(revised(start, *moves)) > accuracy(start) + 0.2
    assert paths(revised(start, *moves, spread=False))[rest].equals(paths(start)[rest])


def test_a_no_moves_only_its_row_and_a_rename_none(shop):
    run = revised(shop, ("rename", "lighting", "shoes and boots"))
    assert run.tree.homes == shop.tree.homes
    refused = revised(run, ("no", "A02", "shoes and boots"), ("no", "B01", "home"))
    assert set(paths(run).compare(paths(refused)).index) == {"A02", "B01"}
    assert not paths(refused)["B01"].startswith("home")
    moved = revised(shop, ("move", "A02", "bags"))
    assert paths(revised(moved, ("no", "A02", "bags")))["A02"] != "bags"
    assert paths(revised(moved, ("yes", "A02", "shoes")))["A02"] == "to wear > shoes"


def test_a_group_that_is_added_or_defined_fills_by_itself(mini):
    start = ln.ask(mini, SHOP, categories=[path for letter, path in PATHS.items() if letter not in "CH"], **COLUMNS)
    edits = [("add", "jewellery", ""), ("add", "aisle 9", ""), ("define", "aisle 9", "spades, shears and garden tools")]
    found = paths(revised(start, *edits, ("add", "all", ""), ("parent", "home", "all")))
    assert (found.filter(like="C") == "jewellery").mean() >= 0.75 and (
        found.filter(like="H") == "aisle 9"
    ).mean() >= 0.6
    assert "all" not in set(found) and paths(revised(start, *edits, spread=False)).equals(paths(start))


def test_merged_groups_add_their_confidence(shop):
    merged = revised(shop, ("merge", "shoes", "clothing"))
    worn = paths(shop).str.startswith("to wear").to_numpy()
    before, after = (ln.taxonomy(run).members()[worn] for run in (shop, merged))
    assert set(after.group) == {"clothing"} and after.confidence.mean() > before.confidence.mean()


def test_rows_that_are_sorted_already_stay_and_teach(cli):
    given = SHOP.assign(Dept=[f"dept {sku[0]}" if sku[1:] < "04" else "" for sku in SHOP.SKU])
    given.to_csv("shop.csv", index=False)
    NEXT.assign(Dept=["dept G"] + [""] * 9).to_csv("next.csv", index=False)
    columns = ["--objects", "shop.csv", "--id-column", "SKU", "--text-column", "Description", "--group-column", "Dept"]
    assert "- dept J\n" in cli("ask", *columns, "--preview").out
    cli("ask", *columns, "--model", MINI, "--out", "o")
    first = paths(ln.load_run("o"))
    assert (first == "dept " + first.index.str[0]).mean() > 0.8
    assert (first.to_numpy() == given.Dept)[given.Dept != ""].all()
    cli("revise", "o", "--objects", "next.csv", "--out", "o")
    assert paths(ln.load_run("o"))["A08"] == "dept G" and paths(ln.load_run("o"))[first.index].equals(first)
    Path("c.txt").write_text("dept A\ndept B\n")
    assert "no category 'dept C'" in cli("ask", *columns, "--categories", "c.txt", "--out", "p", status=2).err


def test_next_weeks_rows_are_sorted_and_last_weeks_stay(shop):
    later = ln.revise(shop, objects=NEXT)
    assert paths(later)[:60].equals(paths(shop)) and right(later)[60:].mean() >= 0.7


def test_a_row_with_no_name_is_called_by_its_present_text_or_its_id(mini):
    def week(text):
        return pd.DataFrame({"Id": ["0014", "0015"], "Body": [text, "Billed twice"]})

    run = ln.ask(mini, week("Wrong price"), id_column="Id", text_column="Body", categories=["delivery", "billing"])
    later = ln.revise(run, objects=week("Parcel lost"))
    assert list(later.rows) == ["#0014 Parcel lost", "#0015 Billed twice"] and paths(later)["0014"] == "delivery"
    assert paths(revised(later, ("move", "14", "billing")))["0014"] == "billing"


def test_a_shop_that_was_drafted_by_the_last_release_goes_on(monkeypatch):
    monkeypatch.setattr(Teaching, "most_read", 0)  # its language model is too large for a quick test
    old = ln.load_run(Path(__file__).parent / "fixtures/run-v3-shop.npz")
    rings = ["Promise", "Signet"]
    old = revised(old, ("add", "for weddings", ""), *(("move", name, "for weddings") for name in rings))
    arrivals = pd.DataFrame({"SKU": ["Z1", "Z2", "Z3"], "Title": "New"})
    arrivals["Description"] = ["A silver necklace with a pearl.", "A tall floor lamp.", old.texts["Promise"]]
    later = ln.revise(old, objects=arrivals)
    assert [(n.id, n.name, n.parent) for n in later.tree.nodes] == [(n.id, n.name, n.parent) for n in old.tree.nodes]
    assert later.tree.homes | old.tree.homes == later.tree.homes and later.tree.moved == old.tree.moved
    assert paths(later)["Z3"] == "for weddings"
    assert paths(later)["Z1"] == "jewelry" and paths(later)["Z2"] in ("furniture > lamp", "home decor > lighting")


def test_messages_are_sorted_by_what_follows_their_banner(tmp_path, cli):
    banner = "Thanks for getting in touch about your order, payment or account. We reply within a day. " * 5
    bodies = ["The box never came.", "I was billed twice.", "My password fails.", "The van lost my parcel."]
    write("t.csv", [["Body"], *([banner + body] for body in bodies)])
    Path("c.txt").write_text("delivery\nbilling\nlogging in\n")
    cli("ask", "--objects", "t.csv", "--text-column", "Body", "--categories", "c.txt", "--model", MINI, "--out", "o")
    assert sheet("o/members.csv").group.tolist() == ["delivery", "billing", "logging in", "delivery"]


def test_moves_need_no_model_and_say_how_many_rows_followed(shop, tmp_path):
    ln.write_run(shop, tmp_path / "o")
    edits_of(("move", "A01", "bags"), ("move", "A02", "bags")).to_csv(tmp_path / "e.csv", index=False)
    script = "import sys, contextlib; from lattice_nb.cli import main\nwith contextlib.suppress(SystemExit): main()\n"
    script += "assert 'torch' not in sys.modules"
    said = run_python(script, "revise", tmp_path / "o", "--edits", tmp_path / "e.csv", "--out", tmp_path / "o")
    followers = len(paths(shop).compare(paths(ln.load_run(tmp_path / "o"))).index.difference(["A01", "A02"]))
    assert f"{followers} row" in said and not list((tmp_path / "o").glob("*kept*"))


@pytest.mark.parametrize("longest_menu", [6000, 0])
def test_a_language_model_reads_only_a_sample(monkeypatch, longest_menu):
    monkeypatch.setattr(Teaching, "most_read", 18)
    monkeypatch.setattr(placing, "LONGEST_MENU", longest_menu)
    monkeypatch.setattr(placing, "SHORTLIST", 3)
    run = ln.ask(SMOL_360, SHOP, categories=PATHS.values(), **COLUMNS)
    read = run.sorting.signs.said[(run.sources == "read").all(axis=1)]
    assert read.shape == (18, 9) and ((read > 0).sum(axis=1) == (9 if longest_menu else 3)).all()
    assert "read 18 rows" in str(run.verdict) and right(run).mean() > 0.5


def test_rows_that_the_model_rejects_get_no_group_and_no_confidence(mini):
    parking = ["Where can visitors park?", "My parking permit has expired", "A van is blocking the car park"]
    vectors, names = mini.embed([*SHOP.Description, *parking]), mini.embed(list(PATHS.values()))
    said = np.full((63, 9), 1e-4)
    said[range(60), [list(PATHS).index(sku[0]) for sku in SHOP.SKU]], said[60:, 6] = 1, 0.02  # the least unlikely
    nowhere = 1 - said.sum(axis=1).clip(max=1)
    nowhere[1] = 0.9  # one good row is doubted too
    scores, _ = student_scores(Signs(vectors, names, said, nowhere), np.zeros((63, 9)))
    assert np.flatnonzero(is_unsure(chances(scores))).tolist() == [60, 61, 62]


def test_attributes_go_beside_categories(tmp_path):
    run = ln.ask(SMOL, SHOP[::6], ["is soft", "is metal"], categories=PATHS.values(), **COLUMNS)
    run = revised(run, ("yes", "A01", "is metal"), ("move", "A01", "bags"))
    again = ln.load_run(ln.write_run(run, tmp_path))
    assert again.attributes == ("is soft", "is metal") and paths(again)["A01"] == "bags" and again.labelled.sum() == 1


@pytest.mark.parametrize(
    "options", [{"groups": 5}, {"precision": "int8"}, {"attributes": ["is red"]}, {"rule": "rank"}]
)
def test_an_option_with_no_effect_is_refused(mini, options):
    with pytest.raises(ln.InputError, match=next(iter(options))):
        ln.ask(mini, ["a lamp"], categories=["light", "dark"], **options)


def test_a_cluster_encodes_as_this_machine_does(shop):
    from distributed import Client

    with Client(processes=False, n_workers=1, dashboard_address=None, protocol="tcp://", host="127.0.0.1") as client:
        spread = ln.ask(MINI, SHOP, categories=PATHS.values(), **COLUMNS, client=client, cache=False)
        assert any("call" in prefix for prefix in client.cluster.scheduler.task_prefixes)
    assert np.allclose(spread.chance, shop.chance, atol=0.01)


@pytest.mark.parametrize("seed", range(8))
def test_whatever_is_edited_each_row_has_one_home_and_a_settled_one_stays(shop, seed, tmp_path):
    luck, run, settled = random.Random(seed), shop, {}
    for step in range(15):
        group, other = (luck.choice(run.tree.nodes).id for _ in range(2))
        row = luck.choice(run.rows.read.each)
        edit = luck.choice(
            [("move", row.key, group), ("move", row.key, ""), ("yes", row.key, group), ("no", row.key, group)]
            + [("merge", group, other), ("delete", group, ""), ("parent", group, other), ("remove", row.key, "")]
            + [("add", luck.choice(["gifts", "oak", "wool"]) + "!" * step, group), ("define", group, "small things")]
        )
        try:
            before, run = run, revised(run, edit, spread=luck.random() < 0.8)
        except ln.InputError as error:
            assert any(cause in str(error) for cause in ("cycle", "itself", "only gathers"))
            continue
        heir = {"merge": other, "delete": before.tree.node[group].parent}.get(edit[0], group)
        settled = {key: heir if home == group else home for key, home in settled.items() if home}
        if edit[0] in ("move", "yes"):
            settled[row.id] = edit[2]
        elif edit[0] in ("no", "remove"):
            settled.pop(row.id, None)
            assert edit[0] == "remove" or group not in run.tree.groups_of(row.id)
        assert all(run.tree.homes[key] == (home,) for key, home in settled.items() if home)
        assert max(map(len, run.tree.homes.values())) == 1
        found = ln.taxonomy(run)
        assert counts_table(found)["size"].sum() == len(run.rows)
        assert abs(found.members().confidence.rsub(1).sum() - run.verdict.wrong) < 0.1
    assert paths(ln.load_run(run.save(tmp_path / "run.npz"))).equals(paths(run))
