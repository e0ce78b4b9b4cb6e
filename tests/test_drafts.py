"""Drafting groups from texts, splitting a group, and proposing a new one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from conftest import SMOL_360, edits_of, run_of, shape_of
from sklearn.metrics import adjusted_rand_score
from test_categories import COLUMNS, MINI, NEXT, SHOP, paths, revised

import lattice_nb as ln
from lattice_nb.files.rows import Row
from lattice_nb.models.cards import Card
from lattice_nb.models.engine import Engine
from lattice_nb.readers.asking import Exam
from lattice_nb.readers.judges import LocalJudge
from lattice_nb.sorting import choices, clusters, drafts, naming

pytestmark = pytest.mark.filterwarnings("ignore::lattice_nb.LatticeWarning")
TOPICS = {
    "parcel": ["My parcel never came", "The courier lost my parcel", "The parcel was left in the rain"],
    "courier": ["The courier was rude", "The courier never rang", "Your courier came late"],
    "password": ["I forgot my password", "My password is refused", "Please reset the password"],
    "refund": ["I want a refund", "Where is the refund of my money", "The refund was too small"],
    "recipe": ["Is there a recipe for apple pie", "I need a recipe with leeks", "Send me the soup recipe"],
}


def tickets(*topics):
    ends = ".", " today.", " again, sadly.", " last week."
    texts = [
        (f"{topic}{i}{j}", text + end)
        for topic in topics
        for i, text in enumerate(TOPICS[topic])
        for j, end in enumerate(ends)
    ]
    return pd.DataFrame(texts, columns=["id", "text"])


def draft(model, rows, **options):
    return ln.ask(model, rows, id_column="id", text_column="text", **options)


@pytest.fixture(scope="module")
def mini():
    return ln.load_encoder(MINI)


@pytest.fixture(scope="module")
def shop(mini):
    return ln.ask(mini, SHOP, groups=6, **COLUMNS)


class Namer:
    """A served model that names a cluster by a table from its first keyword, and gives every family one heading."""

    def __init__(self, names, heading="deliveries"):
        self.names, self.heading = names, heading

    def weigh(self, instruction, examples, lines, progress=None):
        return np.array([4.0 if ("parcel" in line.lower()) == ("post" in line) else -4.0 for line in lines])

    def complete(self, instruction, examples, lines):
        if "Translate" in instruction:
            return [line.split(": ")[1].split(".")[0][::-1] for line in lines]
        if "heading" in instruction:
            return [self.heading] * len(lines)
        return [self.names.get(max(TOPICS, key=line.count), "Information") for line in lines]


@pytest.fixture
def named(monkeypatch, mini):
    def run(rows, judge, **options):
        made = judge, Exam(0, 4, 1), Card("a namer", "causal")
        monkeypatch.setattr("lattice_nb.readers.truth.judge_for", lambda *_, **__: made)
        monkeypatch.setattr("lattice_nb.runs.sorting.default_encoder", lambda: mini)
        return draft(None, rows, **options)

    return run


def test_the_number_of_groups_comes_from_the_texts(mini):
    for topics in ["parcel", "password"], ["parcel", "password", "refund", "recipe"]:
        found = paths(draft(mini, tickets(*topics)))
        assert adjusted_rand_score(found, found.index.str[:-2]) > 0.6 and set(found) >= set(topics[1:])


def test_shuffling_changes_nothing_and_the_draft_is_saved_whole(mini, shop, tmp_path):
    shuffled = ln.ask(mini, SHOP.sample(frac=1, random_state=0), groups=6, **COLUMNS)
    assert paths(shuffled).sort_index().equals(paths(shop).sort_index()) and shuffled.tree.nodes == shop.tree.nodes
    again, move = ln.load_run(ln.write_run(shop, tmp_path)), ("move", "A01", "g1")
    assert paths(revised(again, move)).equals(paths(revised(shop, move))) and len(shop.tree.nodes) == 6


def test_the_rows_beyond_the_sample_go_by_the_clusters(mini, monkeypatch):
    monkeypatch.setattr(clusters.Clustering, "sample", 24)
    run = draft(mini, tickets("parcel", "password", "recipe"), groups=3)
    assert run.sorting.signs.read.sum() == 24 and adjusted_rand_score(paths(run), paths(run).index.str[:-2]) == 1


def test_a_text_on_a_border_is_less_sure(shop):
    lesson = shop.sorting.signs.said.max(axis=1)
    assert lesson.min() < 0.8 and np.corrcoef(lesson, ln.taxonomy(shop).members().confidence)[0, 1] > 0.5


def test_a_cluster_that_the_student_cannot_fill_is_dissolved():
    vectors, labels = np.eye(2)[[0] * 6 + [1] * 5], np.array([0] * 5 + [1] + [2] * 5)
    kept = drafts.learnable(labels[:, None] == np.arange(3), np.eye(11), vectors)
    assert kept.argmax(axis=1).tolist() == [0] * 6 + [1] * 5


def test_the_state_is_the_one_from_which_the_model_would_answer(smol):
    row = Row("", "My parcel never came.")
    [[state]] = clusters.states_of(LocalJudge(Engine(smol, cache=False)), [row], "urgency")
    ids = [*choices.opening_for(smol.tokenizer, clusters.instruction_by("urgency"))]
    with torch.inference_mode():
        plain = smol.network.model(torch.tensor([ids + smol.tokenizer(choices.line_for(row))["input_ids"]]))[0][0, -1]
    assert np.allclose(state, plain / plain.norm(), atol=1e-3) and "urgency" in smol.tokenizer.decode(ids)


NAMES = {"parcel": "Lost Parcels", "courier": "couriers", "password": "logging in", "refund": "refunds"}
NAMES["recipe"] = "cooking"


def test_names_parents_depth_and_language(named):
    rows = tickets(*TOPICS)
    expected = {"deliveries > lost parcels", "deliveries > couriers", "logging in", "refunds", "cooking"}
    assert set(paths(named(rows, Namer(NAMES), groups=6))) == expected
    assert "recipe" in set(paths(named(rows, Namer({}, ""), groups=6))), "a vague name gives way to a keyword"
    assert "couriers > lost parcels" in set(paths(named(rows, Namer(NAMES, "courier"), groups=6)))
    assert "couriers" in set(paths(named(rows, Namer(NAMES, "refund"), groups=6))), "a heading that is taken"
    assert len(named(rows, Namer(NAMES), groups=5, depth=1).tree.nodes) == 5
    assert "seireviled > sreiruoc" in set(paths(named(rows, Namer(NAMES), groups=6, language="de")))


def test_a_group_that_joins_themes_takes_their_heading(named):
    found = paths(named(tickets(*TOPICS), Namer(NAMES, "this and that"), groups=4, depth=1))
    assert found["parcel00"] == found["courier00"] == "this and that" and found["refund00"] == "refunds"


def test_twins_are_joined_but_not_all_that_share_a_name(named):
    run = named(tickets(*TOPICS), Namer(NAMES | {"parcel": "couriers", "recipe": "couriers"}))
    found = paths(run).groupby(paths(run).index.str[:-2]).agg(set)
    assert found["parcel"] == found["courier"] and not found["recipe"] & found["courier"]
    assert len({node.name for node in run.tree.nodes}) == len(run.tree.nodes)


def test_the_name_that_fits_the_texts_is_chosen(mini):
    class Torn:
        def complete(self, instruction, examples, lines):
            return ["cookery", "postal delivery"] * 2

    texts = tickets("parcel", "recipe").text.tolist()
    found = naming.names_for(texts, mini.embed(texts), np.eye(2, dtype=bool).repeat(12, 0), Torn(), mini.embed)
    assert naming.distinct(found, []) == ["postal delivery", "cookery"]


def test_drafted_groups_stand_beside_a_table_only_if_they_explain_it(named):
    rows = tickets("parcel", "password")
    explained = named(rows, Namer(NAMES), attributes=["is about post", "names the post"], suggest=True, domain="")
    assert set(paths(explained)) == {"lost parcels", "logging in"}
    assert named(rows, Namer(NAMES), attributes=["is about post"], suggest=True, domain="").sorting is None


@pytest.mark.parametrize("given", [False, True])
def test_a_split_touches_nothing_else(mini, given):
    rows = tickets("parcel", "courier", "password", "refund")
    start = draft(mini, rows, **{"categories": ["deliveries", "logging in", "money"]} if given else {"groups": 3})
    parent = start.tree.homes[0][0]
    start = revised(start, ("move", "parcel00", parent))
    run = revised(start, ("split", parent, "2"))
    children = [id for id, (_, above, _) in shape_of(run).items() if above == parent]
    assert len(children) == 2 and {id: shape_of(run)[id] for id in shape_of(start)} == shape_of(start)
    assert [row for row, home in run.tree.homes.items() if home == (parent,)] == [0], "a placed row stays"
    assert paths(run)["parcel01"] != paths(run)["courier01"]
    assert paths(revised(run, ("move", "refund00", run.tree.homes[47][0]))).equals(paths(run)), "also when sorted again"
    assert revised(run, ("split", parent, "2")).tree == run.tree, "twice is as once"
    renamed = revised(start, ("remove", "refund00", ""), ("split", parent, "2"), ("rename", children[0], "mine"))
    assert shape_of(renamed)[children[0]] == ("mine", *shape_of(run)[children[0]][1:])
    assert paths(revised(run, *(("delete", id, "") for id in children))).equals(paths(start))


def test_a_table_is_split_by_its_attributes():
    run = ln.revise(run_of(ln.load_dataset("animals").gold), groups=2)
    before, after = shape_of(run), shape_of(revised(run, ("split", "g1", "3")))
    children = [members for _, above, members in after.values() if above == "g1"]
    assert 2 <= len(children) <= 3 and all(one < before["g1"][2] for one in children)
    assert {id: after[id] for id in before} == before
    for target, message in ("1", "from 2"), ("many", "from 2"):
        with pytest.raises(ln.InputError, match=message):
            revised(run, ("split", "g1", target))
    with pytest.raises(ln.InputError, match="too few members"):
        revised(run, ("add", "none yet", ""), ("split", "none yet", ""))


def test_a_second_draft_keeps_what_was_touched(shop):
    start = revised(shop, ("rename", "g1", "mine"), ("move", "C01", "g2"), spread=False)
    run = ln.revise(start, groups=9)
    assert {id: shape_of(run)[id] for id in ("g1", "g2")} == {id: shape_of(start)[id] for id in ("g1", "g2")}
    assert len(run.tree.nodes) == 9 and not ln.taxonomy(run).unplaced and "g3" not in run.tree.node


def test_a_description_takes_the_place_of_a_cluster(mini):
    run = draft(mini, tickets("parcel", "password", "refund", "recipe"), groups=3)
    mixed = paths(run).value_counts().idxmax()
    inside = set(paths(run).index[paths(run) == mixed].str[:-2])
    kept, other = sorted(inside)
    later = paths(revised(run, ("define", mixed, kept), ("add", f"about a {other}", "")))
    assert set(later.filter(like=kept)) == {mixed} and set(later.filter(like=other)) == {f"about a {other}"}
    elsewhere = next(name for name in paths(run) if name != mixed)
    assert elsewhere in set(paths(revised(run, ("define", elsewhere, f"my {other}, a {other}"))).filter(like=other))


def test_a_new_theme_is_proposed_and_not_imposed(cli):
    rows = tickets("parcel", "password", "refund")
    rows[::2].to_csv("first.csv", index=False)
    rows.to_csv("same.csv", index=False)
    pd.concat([rows, tickets("recipe")]).to_csv("more.csv", index=False)
    cli(
        "ask",
        "--objects",
        "first.csv",
        "--id-column",
        "id",
        "--text-column",
        "text",
        "--model",
        MINI,
        "--groups",
        3,
        "--out",
        "o",
    )
    cli("revise", "o", "--objects", "same.csv", "--out", "o")
    assert not Path("o/proposed.csv").exists()
    assert "'recipe'" in cli("revise", "o", "--objects", "more.csv", "--out", "o").out
    assert len(ln.load_run("o").tree.nodes) == 3
    cli("revise", "o", "--edits", "o/proposed.csv", "--out", "o")
    found = paths(ln.load_run("o"))
    assert set(found.index[found == "recipe"]) == set(tickets("recipe").id) and not Path("o/proposed.csv").exists()


def test_new_rows_leave_the_old_ones_where_they_are(shop):
    assert paths(ln.revise(shop, objects=NEXT))[:60].equals(paths(shop))


def test_only_the_unsure_new_rows_are_asked_whether_they_fit_nowhere(named):
    judge, asked = Namer(NAMES), []
    run = named(tickets("parcel", "password", "refund", "courier"), judge, groups=4)
    judge.complete = lambda instruction, examples, lines: asked.extend(lines) or ["none of these"] * len(lines)
    new = pd.DataFrame({"id": ["a", "b"], "text": ["My password is lost.", "Saturn has rings."]})
    assert paths(ln.revise(run, objects=new, model=judge))[-2:].tolist() == ["logging in", ""] and len(asked) == 1


def test_a_real_model_groups_and_names_messages_by_what_follows_their_banner():
    banner = "Thanks for getting in touch about your order, payment or account. We reply within a day. " * 5
    rows = tickets("parcel", "password")[::4]
    found = paths(draft(SMOL_360, rows.assign(text=banner + rows.text)))
    assert adjusted_rand_score(found, found.index.str[:-2]) == 1 and "password" in found["password00"]


def test_a_list_of_sentences_counts_as_texts(mini):
    assert ln.ask(mini, tickets("parcel", "recipe").text).sorting.signs.drafted


@pytest.mark.parametrize(
    "options, message",
    [
        ({"depth": 0}, "depth"),
        ({"groups": 1}, "at least two"),
        ({"language": "qq"}, "No language"),
        ({"domain": "x"}, "domain"),
    ],
)
def test_what_cannot_be_drafted_is_refused(mini, options, message):
    with pytest.raises(ln.InputError, match=message):
        draft(mini, tickets("parcel"), **options)
    with pytest.raises(ln.InputError, match="four different texts"):
        draft(mini, tickets("parcel").assign(text="The very same words each time."))


def test_edits_frames_take_a_number_for_split(shop):
    assert len(ln.revise(shop, edits=edits_of(("split", "g1", 2), ("delete", "g6", None))).tree.nodes) == 7


def test_a_new_group_that_is_given_examples_goes_by_them_and_not_by_its_name(mini):
    run = ln.revise(
        draft(mini, tickets("parcel", "courier", "password", "refund"), groups=3), objects=tickets("recipe")
    )
    moves = [("move", id, "courier") for id in tickets("recipe").id[::2]]
    found = paths(revised(run, ("rename", run.tree.homes[0][0], "post"), ("add", "courier", ""), *moves))
    assert set(found.index[found == "courier"]) == set(tickets("recipe").id)
