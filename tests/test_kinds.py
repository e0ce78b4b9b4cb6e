"""Kinds. The search is tested against a judge whose beliefs are known, and the commands on a small SmolLM2."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import SMOL_360, edits_of, shape_of

import lattice_nb as ln
from lattice_nb.files.rows import named_rows
from lattice_nb.models.cards import Card
from lattice_nb.readers.asking import Exam
from lattice_nb.sorting.kinds import Search, find_kinds

pytestmark = pytest.mark.filterwarnings("ignore:The model")
PATHS = {
    "animal > bird": "owl wren duck hen crow swan",
    "animal > fish": "cod carp pike trout eel",
    "animal > mammal": "lion horse goat",
    "animal > mammal > rodent": "vole rat mouse",
    "animal > mammal > primate": "ape lemur baboon",
    "animal > sponge": "loofah",
}
KINDS = {name: path.split(" > ") for path, names in PATHS.items() for name in names.split()}
TRAITS = {"has feathers": "bird", "has a beak": "bird", "has gills": "fish", "has fins": "fish"}
TRAITS |= {"has fur": "mammal", "gives milk": "mammal"}


class Zoologist:
    """Knows `PATHS` and `TRAITS`, believes that the goat has no fur, and notes what it is asked."""

    def __init__(self):
        self.asked = []

    def weigh(self, instruction, examples, lines, progress=None):
        self.asked += lines
        cells = [re.fullmatch(r"(\w+): (?:is an? )?(.*)\.", line.lower()).groups() for line in lines]
        true = [TRAITS.get(m, m) in KINDS[g] and (g, m) != ("goat", "has fur") for g, m in cells]
        return np.where(true, 4.0, -4.0)

    def complete(self, instruction, examples, lines):
        nouns = {name: path[-1] for name, path in KINDS.items()}
        nouns |= {narrow: broad for path in KINDS.values() for broad, narrow in zip(path, path[1:])}
        return [f" {nouns.get(re.split('[:.]', line)[0], 'thing')}." for line in lines]


@pytest.fixture
def judge(monkeypatch):
    judge = Zoologist()
    made = judge, Exam(0, 4, 1), Card("a zoologist", "causal")
    monkeypatch.setattr("lattice_nb.readers.truth.judge_for", lambda *_, **__: made)
    return judge


def paths_of(run):
    return ln.taxonomy(run).members().set_index("object").path.to_dict()


def expected(names):
    return {name: " > ".join(KINDS[name][1:]).replace("sponge", "") for name in names}


@pytest.mark.parametrize("seed", range(3))
def test_a_bare_list_in_any_order_gives_the_tree_and_forces_nobody_in(judge, seed):
    names = np.random.default_rng(seed).permutation(list(KINDS)).tolist()
    run = ln.ask(None, names)
    assert paths_of(run) == expected(names)
    assert set(run.attributes) == {"bird", "fish", "mammal", "rodent", "primate"}


def test_a_narrow_kind_is_asked_only_of_the_broad_one(judge):
    run = ln.ask(None, KINDS)
    asked = {line.split(":")[0].lower() for line in judge.asked if "rodent" in line}
    assert asked == {name for name, path in KINDS.items() if "mammal" in path}
    assert run.sources.loc["owl", "rodent"] == "inferred" and run.sources.loc["lion", "rodent"] == "read"
    assert run.confidence.loc["owl", "rodent"] >= run.confidence.loc["owl", "mammal"] > 0.9


def test_a_cell_that_was_not_asked_is_no_surer_than_its_grounds(judge, monkeypatch):
    weigh = judge.weigh

    def hesitant(instruction, examples, lines, progress=None):
        return np.where(np.char.lower(lines) == "goat: is a mammal.", 0.5, weigh(instruction, examples, lines))

    monkeypatch.setattr(judge, "weigh", hesitant)
    run = ln.ask(None, KINDS)
    mammals = run.context().to_pandas().mammal
    share = run.chance.rodent[mammals].mean()
    assert run.sources.loc["goat", "rodent"] == "inferred" and 0.1 < run.chance.loc["goat", "mammal"] < 0.5
    assert run.chance.loc["goat", "rodent"] == pytest.approx(run.chance.loc["goat", "mammal"] * share)
    run = ln.revise(run, edits=edits_of(["yes", "goat", "mammal"]))
    assert run.chance.loc["goat", "rodent"] == pytest.approx(share, abs=0.05)
    assert set(run.suggest_cells(2)) == {("goat", "rodent"), ("goat", "primate")}
    assert ln.revise(run, edits=edits_of(["no", "goat", "rodent"])).confidence.loc["goat", "rodent"] == 1


@pytest.mark.parametrize("attributes", [None, TRAITS])
def test_a_saved_run_places_new_objects_by_reading_only_them(judge, attributes, tmp_path):
    run = ln.ask(None, [g for g in KINDS if g not in ("rat", "owl")], attributes, suggest=True)
    run = ln.load_run(run.save(tmp_path / "run.npz"))
    judge.asked.clear()
    grown = ln.revise(run, objects=["rat", "owl"], model=judge)
    assert {line.split(":")[0] for line in judge.asked} == {"Rat", "Owl"} and "Owl: is a rodent." not in judge.asked
    assert paths_of(grown) == paths_of(run) | expected(["rat", "owl"])
    assert paths_of(ln.load_run(grown.save(tmp_path / "grown.npz"))) == paths_of(grown)


def test_a_sorted_run_takes_answers_and_attributes(judge):
    run = ln.ask(None, KINDS)
    answered = ln.revise(run, edits=edits_of(("no", "eel", "fish")), attributes=["has feathers"], model=judge)
    assert paths_of(answered) == paths_of(run) | {"eel": ""} and shape_of(answered).keys() == shape_of(run).keys()
    assert answered.context().extent("has feathers") == run.context().extent("bird") and run.table is None
    assert paths_of(ln.revise(answered, edits=edits_of(("yes", "eel", "fish")))) == paths_of(run)


def test_kinds_never_widen_the_table_and_their_exceptions_are_asked_first(judge):
    plain = ln.ask(None, KINDS, TRAITS)
    run = ln.ask(None, KINDS, TRAITS, suggest=True)
    assert run.context() == plain.context() and run.suggest_cells(1) == [("goat", "has fur")]
    [mammals] = [group for group in ln.taxonomy(run) if group.name == "mammal"]
    assert set(mammals.attributes) == {"has fur", "gives milk"} and list(mammals.exceptions) == ["goat"]


@pytest.mark.parametrize("attributes", [None, TRAITS])
@pytest.mark.parametrize(
    "flags, options",
    [
        ([], {}),
        (
            ["--groups", 3, "--base-iri", "https://example.org/zoo/"],
            {"groups": 3, "base_iri": "https://example.org/zoo/"},
        ),
        (["--domain", "animals"], {"domain": "animals"}),
    ],
)
def test_the_command_and_python_give_the_same_tree(judge, cli, attributes, flags, options):
    Path("objects.txt").write_text("\n".join(KINDS))
    Path("attributes.txt").write_text("\n".join(TRAITS))
    command = ["ask", "--objects", "objects.txt", *(["--attributes", "attributes.txt"] if attributes else []), *flags]
    for suggest in (True, False) if attributes else (True,):
        cli(*command, "--suggest" if suggest else "--no-suggest", "--out", "o")
        run = ln.ask(None, KINDS, attributes, suggest=suggest, **options)
        assert ln.load_run("o").tree == run.tree and ("bird" in paths_of(run)["owl"]) == suggest


@pytest.mark.parametrize("attributes", [None, TRAITS])
def test_a_call_builds_one_run(judge, monkeypatch, attributes):
    built, build = [], ln.Run.__init__
    monkeypatch.setattr(ln.Run, "__init__", lambda *parts: built.append(1) or build(*parts))
    run = ln.ask(None, list(KINDS)[1:], attributes, suggest=True, groups=6)
    edits = edits_of(("no", "eel", "fish"), ("add", "pets", ""), ("new", "Tom", "pets"))
    ln.revise(run, objects=["owl"], model=judge, edits=edits, regroup=True)
    assert len(built) == 2


def test_the_table_survives_a_failure_to_propose(judge, monkeypatch):
    def refuse(*_):
        raise ln.InputError("The server has gone.")

    monkeypatch.setattr(judge, "complete", refuse)
    with pytest.warns(ln.LatticeWarning, match="proposing kinds failed: The server has gone"):
        run = ln.ask(None, KINDS, TRAITS, by="class", domain="animals")
    assert run.context().intent("owl") == ("has feathers", "has a beak")


def test_a_list_with_no_kinds_says_so(judge):
    with pytest.raises(ln.InputError, match="no kind that has two members"):
        ln.ask(None, ["owl", "cod"])


@pytest.mark.parametrize(
    "options, message",
    [
        (["--no-suggest"], "leaves nothing to ask"),
        (["--pattern", "A {object} {attribute}."], "pattern needs attributes"),
        (["--by", " "], "Say what to sort by"),
        (["--base-iri", "not an iri"], "IRI"),
        (["--attributes", "list.txt", "--no-suggest", "--by", "size"], "sort by has no effect"),
    ],
)
def test_the_command_refuses_before_it_loads_a_model(cli, options, message):
    pd.Series(list(KINDS)).to_csv("list.txt", index=False, header=False)
    assert (
        message in cli("ask", "--objects", "list.txt", *options, "--model", "never/loaded", "--out", "o", status=2).err
    )


def test_a_real_model_proposes_nouns_for_a_list(cli):
    pd.Series(["apple", "pear", "cherry", "banana", "hammer", "saw", "chisel", "drill"]).to_csv(
        "list.txt", index=False, header=False
    )
    assert "apple. Colour:" in cli("ask", "--objects", "list.txt", "--by", "colour", "--preview").out
    printed = cli("ask", "--objects", "list.txt", "--model", SMOL_360, "--out", "o").out
    run = ln.load_run("o")
    assert "fruit" in run.attributes and "fruit [" in printed and len(pd.read_csv("o/members.csv")) == 8


def test_a_depth_of_one_is_a_flat_list_and_a_split_adds_narrower_nouns(judge):
    assert set(paths_of(ln.ask(None, KINDS, depth=1)).values()) == {"bird", "fish", "mammal", ""}
    run = ln.ask(None, [g for g in KINDS if g != "rat"], groups=3)
    assert "mammal > rodent" not in paths_of(run).values()
    run = ln.revise(run, edits=edits_of(("split", "mammal", "")), model=judge)
    assert paths_of(ln.revise(run, objects=["rat"], model=judge)) == expected(KINDS)


def test_a_large_kind_is_divided(judge, monkeypatch):
    complete = judge.complete

    def broadly(instruction, examples, lines):
        nouns = complete(instruction, examples, lines)
        return [
            noun if "Kind of" in line else re.sub("rodent|primate", "mammal", noun) for noun, line in zip(nouns, lines)
        ]

    monkeypatch.setattr(judge, "complete", broadly)
    assert paths_of(ln.ask(None, KINDS)) == expected(KINDS)


def test_a_half_hearted_kind_loses_to_a_sure_one(judge, monkeypatch):
    weigh = judge.weigh

    def agreeable(instruction, examples, lines, progress=None):
        return np.where(np.char.lower(lines) == "owl: is a mammal.", 1.5, weigh(instruction, examples, lines))

    monkeypatch.setattr(judge, "weigh", agreeable)
    assert ln.ask(None, KINDS).context().intent("owl") == ("bird",)


def test_groups_of_attributes_stand_beside_nouns_only_when_more_are_asked_for(judge, monkeypatch):
    for name in "owl", "hen", "cod", "goat", "rat":
        monkeypatch.setitem(KINDS, name, [*KINDS[name][:1], "is tame", *KINDS[name][1:]])
    complete = judge.complete
    monkeypatch.setattr(
        judge, "complete", lambda *asked: [noun.replace("is tame", "animal") for noun in complete(*asked)]
    )
    for groups in None, 12:
        run = ln.ask(None, KINDS, [*TRAITS, "is tame"], suggest=True, groups=groups)
        assert any("is tame" in group.name for group in ln.taxonomy(run)) == bool(groups)


def test_a_noun_for_just_over_half_of_the_list_is_kept_if_nothing_narrower_comes():
    nouns = {f"rake {i}": "Home & Garden" for i in range(8)} | {f"light {i}": "lamp" for i in range(7)}

    class Stubborn:
        def complete(self, instruction, examples, lines):
            return [nouns.get(re.split("[.:]", line)[0], "") for line in lines]

    def ask(claims, wanted):
        return np.array([[1 if claim.endswith(noun) else -1 for claim in claims] for noun in nouns.values()], float)

    kinds, _ = find_kinds(Search(Stubborn(), ask, named_rows(nouns).each, "", "", 20))
    assert {kind.noun for kind in kinds} == set(nouns.values())
