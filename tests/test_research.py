"`probe`, `discover` and the tools around them, on words that a researcher would bring."

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from conftest import BERT, DISTILBERT, context_of, need_dataset, run_of

import lattice_nb as ln
from lattice_nb.evaluation import sweeps
from lattice_nb.evaluation.slot_tables import cut_tables, shape_of, small_tables
from lattice_nb.fca.context import little_zoo
from lattice_nb.models.cache import Cache
from lattice_nb.runs.cells import typed_run
from lattice_nb.scoring.calibration import weigh
from lattice_nb.theory.confounding import lemma_2
from lattice_nb.theory.world import World

pytestmark = pytest.mark.filterwarnings("ignore:The model seems", "ignore:With fewer")
LANGUAGE, CAN = "The official language of {object} is {attribute}.", "A {object} can {attribute}."


@pytest.fixture(scope="module")
def bert():
    return ln.load_model(BERT)


def test_cellos_are_wooden_and_nothing_is_made_of_glass(bert, test_data):
    gold = ln.Context.read(test_data / "gold/instruments.csv").to_pandas().assign(glass=False, stone=False)
    run = ln.probe(bert, "The {object} is a musical instrument made of {attribute}.", gold.index, gold.columns)
    assert {"cello", "piano", "guitar"} <= set(run.context().extent("wood")) and not run.context().extent("glass")
    assert ln.evaluate(run, gold)["f1"] >= 0.62


def test_an_attribute_that_fits_most_objects_is_kept(bert):
    need_dataset("paper/region-language")
    names = "cities", "callings", "languages/americas", "languages/near east", "nouns/mostly birds"
    for table in [table for table in [*small_tables(), *cut_tables()] if table.name in names]:
        truth = table.gold.incidence
        run, commonest = (
            ln.probe(bert, table.patterns, table.gold.objects, table.gold.attributes),
            truth.sum(0).argmax(),
        )
        assert shape_of(table.gold) == "lopsided" and run.cut.crosses[truth[:, commonest], commonest].mean() > 0.6
        assert ln.evaluate(run, table.gold)["f1"] > 0.78, table.name


@pytest.mark.parametrize(
    "pattern, true, others",
    [
        (
            LANGUAGE,
            {"France": "French", "Germany": "German", "Spain": "Spanish", "Italy": "Italian"},
            "Japan Russia Poland Greece Turkey China Sweden Hungary Thailand Vietnam Finland Denmark Norway Iran Egypt",
        ),
        (
            "The capital of {object} is {attribute}.",
            {"France": "Paris", "Peru": "Lima", "Egypt": "Cairo"},
            "Japan Kenya Norway Canada India Poland Cuba Nepal",
        ),
    ],
)
def test_an_object_to_which_nothing_applies_gets_no_cross(bert, pattern, true, others):
    run = ln.probe(bert, pattern, [*true, *others.split()], true.values())
    assert all(run.context().intent(name) == (attribute,) for name, attribute in true.items())
    assert run.context().crosses <= len(true) + 1
    assert run.chance.loc[others.split()].max(axis=None) < run.chance.loc["France"].max() - 0.15


def test_there_is_no_cliff_between_a_choice_and_a_contrast(bert):
    gold = ln.load_dataset("regions").gold
    tensor = ln.probe(bert, LANGUAGE, gold.objects[::6], gold.attributes).tensor
    fading = [weigh(tensor.assign(log_prob=tensor.log_prob + np.log(share))) for share in np.linspace(1, 0.02, 50)]
    crosses = np.array([one.log_odds("avg") > one.level for one in fading])
    assert (crosses[0] != crosses[-1]).sum() > 20 > 2 * (crosses[1:] != crosses[:-1]).sum(axis=(1, 2)).max()


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_missing_value_is_no_word(missing):
    for words in (["duck", missing], ["fly"]), (["duck"], ["fly", missing]):
        with pytest.raises(ln.InputError, match="missing value"):
            ln.probe("never/loaded", CAN, *words)


def test_a_name_stands_for_a_model(distilbert):
    words = little_zoo().objects, little_zoo().attributes
    assert ln.probe(DISTILBERT, CAN, *words).scores.equals(ln.probe(distilbert, CAN, *words).scores)


def test_discover_refuses_a_string_and_too_many_chains(distilbert, cli):
    for slot in "objects", "attributes":
        with pytest.raises(ln.InputError, match="single string"):
            ln.discover(distilbert, LANGUAGE, **{slot: "France"})
    with pytest.raises(ln.LimitError, match="5,000,000 samples"):
        ln.discover(distilbert, LANGUAGE, steps=10**9)
    said = cli("discover", "--pattern", CAN, "--model", "never/loaded", "--chains", 10**9, "--out", "o", status=2).err
    assert "10,000 chains" in said


def test_a_kind_keeps_its_members_and_every_dropped_word_is_listed(distilbert):
    listed = ["brass", "steel", "metal", "wood", "plastic", "strings", "parts", "unobtainium"]
    with pytest.warns(ln.LatticeWarning, match="unobtainium"):
        found = ln.discover(
            distilbert,
            "The {object} is made of {attribute}.",
            chains=64,
            steps=10,
            temperature=3,
            objects=["flute", "drum", "harp", "bell"],
            attributes=listed,
            attribute_kind="material",
            max_objects=3,
        )
    assert set(found.attributes) >= set(listed[:5]) and "'strings'" in repr(found)
    reasons = found.dropped.set_index("word").reason
    assert "'material'" in reasons["strings"] and reasons["unobtainium"] == "never sampled"
    assert {*found.objects, *found.attributes, *reasons.index} == {"flute", "drum", "harp", "bell", *listed}


@pytest.mark.parametrize("seed", range(5))
def test_latent_concepts_agree_with_the_lattice(seed):
    context = context_of(np.random.default_rng(seed).random((30, 7)) < 0.35)
    lattice, found = context.lattice(), ln.latent_concepts(run_of(context), 5)
    assert len(found) == 5
    for row in found.itertuples():
        concept = context.concept(attributes=row.concept.split(" and "))
        extent, columns = set(concept.extent), [set(context.extent(name)) for name in context.attributes]
        assert set(row.members) == extent and row.stability >= lattice.stability().high[lattice.index(concept)]
        assert row.overlap == max(len(extent & column) / len(extent | column) for column in columns) <= 0.6


def test_a_planted_concept_comes_before_doubtful_accidents():
    log_odds = np.where(np.random.default_rng(0).random((80, 10)) < 0.15, 0.1, -3)
    log_odds[:10, :2] = log_odds[10:25, 0] = log_odds[25:40, 1] = log_odds[40:70, 2:4] = 3  # 2 and 3 are one word twice
    names = context_of(log_odds)
    found = ln.latent_concepts(typed_run(log_odds, names.objects, names.attributes)).concept.tolist()
    assert found[0] == "m0 and m1" and "m2 and m3" not in found
    assert ln.latent_concepts(context_of(np.eye(3))).empty


def test_a_comparison_is_of_the_tables_as_saved_in_either_order(distilbert):
    gold = ln.load_dataset("regions").gold
    gold = gold.select(gold.objects[::6])
    one = ln.probe(distilbert, LANGUAGE, gold.objects, gold.attributes, calibrate=False)
    other = ln.probe(distilbert, LANGUAGE, gold.objects[::-1], gold.attributes, layer=4)
    forth, back = ln.compare(one, other, gold), ln.compare(other, one, gold)
    assert forth.first == one.context() and back.first == other.context() and "explains some" in forth.note
    cells = [set(zip(side.differences.object, side.differences.attribute)) for side in (forth, back)]
    assert cells[0] == cells[1] and forth.correlation == pytest.approx(back.correlation)
    assert np.allclose(forth.against_gold.loc[["first", "second"]], back.against_gold.loc[["second", "first"]])


@pytest.mark.parametrize(
    "text, scale, message",
    [
        ("name,flies,swims\nduck,yes,yes\neagle,yes,no\nswan,?,yes\n", True, "line 4: 'swan' has '\\?' under 'flies'"),
        ("name,flies,legs\nduck,1,2\nfish,0,0\nswan,n/a,2\n", True, "line 4: 'swan'"),
        ("name,flies,swims,walks\nduck,1,1,1\nfish,0,1,0\neagle,1", False, "line 4.*'eagle' ends before.*'swims'"),
        ("name,flies,swims,walks\nduck,1,1,1\neagle,1\nfish,0,1,0\n", True, "line 3.*'eagle' ends before"),
        ("name,home,size\nduck,pond,small\neagle,cliff\n", True, "line 3.*'eagle' ends before.*'size'"),
    ],
)
def test_an_unknown_cell_is_refused(text, scale, message, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(ln.InputError, match=message):
        ln.Context.read(tmp_path / "t.csv", scale=scale)


@pytest.mark.parametrize(
    "text, scale",
    [
        ("name,flies,swims\nduck,1,0\neagle,,1\nfish,0,1\n", False),
        ("name,legs,home\nduck,2,pond\neagle,?,cliff\nfish,0,sea\n", True),
        ("name,legs,home\nduck,2,pond\neagle,2,\nfish,0,sea\n", True),
    ],
)
def test_an_empty_cell_among_written_answers_is_named(text, scale, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.warns(ln.LatticeWarning, match="eagle"):
        ln.Context.read(tmp_path / "t.csv", scale=scale)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [False, True])
def test_a_table_of_ticks_may_leave_its_blanks_out(scale, tmp_path):
    (tmp_path / "t.csv").write_text("name,flies,swims\nduck,X,X\neagle,X\nfish,,X\n")
    assert ln.Context.read(tmp_path / "t.csv", scale=scale).crosses == 4


def explore(cli, *typed, file="zoo.csv", status=0):
    with patch("builtins.input", side_effect=[*typed, "q"]):
        return cli("explore", file, "--out", "o", status=status)


def test_an_exploration_does_not_resume_over_a_changed_table(cli):
    ln.Context.from_dict({"duck": ["feathers", "flies"], "hen": ["feathers", "flies"], "lion": []}).write("zoo.csv")
    explore(cli, "y")
    before = ln.Exploration.load("o/exploration.json")
    ln.Context.from_dict({"duck": ["feathers", "flies"], "hen": ["feathers"], "lion": []}).write("zoo.csv")
    assert "changed for 'hen'" in explore(cli, status=2).err
    explore(cli, file="o/explored.csv")
    assert ln.Exploration.load("o/exploration.json") == before


def test_every_answer_can_be_undone_after_resuming(cli):
    start = ln.Context.from_dict({"duck": ["a", "b", "c", "d"], "bat": ["a", "b", "c"]})
    start.write("t.csv")
    states = [ln.Exploration(start)]
    for typed in ["n", "bee", "1"], ["y"], ["n", "bat", "1"]:  # a new object, a rule, and a row that was wrong
        explore(cli, *typed, file="t.csv")
        states.append(ln.Exploration.load("o/exploration.json"))
    assert states[-1].context.intent("bat") != start.intent("bat") and states[-1].accepted
    for earlier in states[-2::-1]:
        explore(cli, "u", file="t.csv")
        assert ln.Exploration.load("o/exploration.json") == earlier
    assert "nothing to undo" in explore(cli, "u", file="t.csv").out


def test_an_exploration_has_a_limit(cli):
    context_of(~np.eye(21, dtype=bool)).write("t.csv")
    assert "limit of 20,000" in explore(cli, file="t.csv", status=2).err


def test_an_interrupted_sweep_spoils_no_finished_one(cli, tmp_path):
    command = [
        "sweep",
        "--gold",
        "zoo.csv",
        "--pattern",
        CAN,
        "--model",
        DISTILBERT,
        "--model",
        "distilbert/distilgpt2",
    ]
    read = sweeps._read

    def only_the_first(model, *rest):
        if model != DISTILBERT:
            raise KeyboardInterrupt
        return read(model, *rest)

    def report(interrupted):
        with patch.object(sweeps, "_read", only_the_first if interrupted else read):
            cli(*command, "--out", "o", status=130 if interrupted else 0)
        return (tmp_path / "o/report.html").read_text(encoding="utf-8")

    assert "unfinished, with 1 model to go" in report(True)
    assert "unfinished" not in (finished := report(False)) and report(True) == finished


def test_clearing_the_cache_spares_other_files(cli, fresh_cache):
    (store := Cache("a model")).put({"duck": np.zeros(3, np.float32)})
    mine = [fresh_cache / f"{store.path.name}{end}" for end in (".bak", "-copy", " (1)")]
    for file in mine:
        file.write_text("mine")
    cli("cache", "--clear")
    assert not store.path.exists() and all(file.exists() for file in mine)


def test_lemma_2_takes_counts():
    counts = np.random.default_rng(0).integers(0, 9, (3, 4, 5))
    assert np.allclose(lemma_2(counts, 7 * counts.sum(axis=0)), lemma_2(counts / counts.sum()))
    for bad in -counts, 0 * counts, counts[0]:
        with pytest.raises(ln.InputError, match="counts"):
            lemma_2(bad)


@pytest.mark.parametrize(
    "pattern", ["unlike the Duck , the {object} can {attribute} .", "{object} hunt and {attribute} ."]
)
def test_a_worlds_pattern_may_not_hold_its_words(pattern):
    with pytest.raises(ln.InputError, match="Reword the pattern"):
        World(little_zoo(), [pattern])
    World(little_zoo(), ["the {object} , no duckling , can {attribute} ."])
