import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from conftest import BERT, DISTILBERT, DISTILGPT2, need_dataset, run_python

import lattice_nb as ln
from lattice_nb.fca.context import little_zoo

PATTERN = "A {object} can {attribute}."
PAPER_METRICS = ["mrr", "hit@1", "hit@5", "hit@10", "paper_f1", "paper_map"]


# These rows were measured with an independent prototype of the paper's protocol.
@pytest.mark.parametrize(
    "model, pool, expected",
    [
        (DISTILBERT, "avg", [0.838, 0.746, 0.945, 0.975, 0.249, 0.291]),
        (DISTILBERT, "max", [0.831, 0.736, 0.945, 0.970, 0.556, 0.591]),
        pytest.param(BERT, "avg", [0.823, 0.721, 0.950, 0.975, 0.630, 0.528], marks=pytest.mark.slow),
        pytest.param(BERT, "max", [0.833, 0.741, 0.945, 0.970, 0.703, 0.667], marks=pytest.mark.slow),
    ],
)
def test_the_paper_preset_reproduces_region_language(cli, model, pool, expected):
    need_dataset("paper/region-language")
    said = cli(
        "probe",
        "--dataset",
        "paper/region-language",
        "--preset",
        "paper",
        "--model",
        model,
        "--pool",
        pool,
        "--out",
        "o",
    )
    metrics = json.loads(Path("o/metrics.json").read_text())
    assert [metrics[name] for name in PAPER_METRICS] == pytest.approx(expected, abs=0.002)
    assert {"f1", "precision", "recall", "auc", "ap"} <= set(metrics)
    wrong = ln.Context.read("o/context.csv").to_pandas() != ln.load_dataset("paper/region-language").gold.to_pandas()
    assert f"Gold shows {wrong.to_numpy().sum()} of 7,755 cells to be wrong." in said.out


def test_bert_emb_reproduces(distilbert):
    from lattice_nb.evaluation.metrics import bert_emb

    need_dataset("paper/region-language")
    result = bert_emb(distilbert, ln.load_dataset("paper/region-language").gold)
    assert [result[name] for name in PAPER_METRICS] == pytest.approx(
        [0.518, 0.433, 0.602, 0.662, 0.225, 0.027], abs=0.002
    )


def test_gold_scores_a_run_and_never_shapes_it(cli):
    zoo = little_zoo()
    ln.Context(zoo.objects, zoo.attributes, ~zoo.incidence).write("wrong.csv")
    Path("objects.txt").write_text("\n".join(zoo.objects))
    Path("attributes.txt").write_text("\n".join(zoo.attributes))
    seen = []
    for words in (
        ["--gold", "zoo.csv"],
        ["--gold", "wrong.csv"],
        ["--objects", "objects.txt", "--attributes", "attributes.txt"],
    ):
        cli("probe", *words, "--pattern", PATTERN, "--model", DISTILBERT, "--out", "o")
        seen.append((pd.read_csv("o/scores.csv", index_col=0).round(3).to_csv(), Path("o/context.cxt").read_text()))
    assert seen[0] == seen[1] == seen[2]
    assert not Path("o/metrics.json").exists(), "the last run had no gold, so the old metrics must go"


def test_labels_several_models_and_compare(cli):
    odd = ln.Context(["lion"], ["fly", "hunt", "swim"], [[1, 0, 0]])
    odd.write("labels.csv")
    common = ["probe", "--gold", "zoo.csv", "--pattern", PATTERN, "--model", DISTILBERT]
    cli(*common, "--labels", "labels.csv", "--threshold", "1", "--out", "a")
    assert ln.Context.read("a/context.csv").select(["lion"]) == odd
    assert json.loads(Path("a/metrics.json").read_text())["objects"] == 5
    cli(*common, "--model", DISTILGPT2, "--encoder", "sentence-transformers/all-MiniLM-L6-v2", "--out", "b")
    assert ln.load_run("b").tensor.sizes["model"] == 2 and ln.load_run("b").context() == ln.Context.read(
        "b/context.cxt"
    )
    assert "crosses, only second" in cli("compare", "a", "b/run.npz", "--out", "c").out
    assert Path("c/report.html").exists()
    assert "holds a saved run" in cli("compare", "a", "b", "--out", "a", status=2).err


def test_hints_are_met_and_too_few_attributes_are_flagged(distilbert):
    zoo = little_zoo()
    run = ln.probe(distilbert, PATTERN, zoo.objects, zoo.attributes)
    assert [run.context(per_object=k).crosses for k in (0.5, 1, 2, 3)] == [3, 6, 12, 18]
    with pytest.warns(ln.LatticeWarning, match="fewer than three attributes"):
        assert "shark" not in ln.probe(distilbert, PATTERN, zoo.objects, ["fly"]).context().extent("fly")


def test_one_attribute_that_takes_all_the_probability_is_not_believed():
    zoo = little_zoo()
    run = ln.probe(ln.load_model(BERT), "The {object} is an animal that can {attribute}.", zoo.objects, zoo.attributes)
    assert run.evidence.coverage > 0.7 and not {"lion", "shark"} & set(run.context().extent("fly"))


def test_discover_is_seeded(cli, distilbert):
    cli(
        "discover", "--pattern", PATTERN, "--model", DISTILBERT, "--chains", 32, "--steps", 6, "--seed", 3, "--out", "a"
    )
    table, found = ln.Context.read("a/context.csv"), ln.discover(distilbert, PATTERN, chains=32, steps=6, seed=3)
    assert (list(table.objects), list(table.attributes)) == (list(found.objects), list(found.attributes))
    assert "How the chains mixed" in Path("a/report.html").read_text()


def test_lattice(cli):
    counts = json.loads(cli("lattice", "zoo.csv", "--implications", "--json", "--out", "o").out)
    assert counts == {"objects": 6, "attributes": 3, "crosses": 10, "concepts": 8, "edges": 12, "implications": 0}
    assert Path("o/implications.csv").read_text().strip() == "premise,conclusion,support"
    assert json.loads(cli("lattice", "zoo.csv", "--min-support", 3, "--json").out)["concepts"] == 4


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--gold", "zoo.csv", "--pattern", PATTERN, "--model", "no/such/model"], "Cannot load the model"),
        (["--gold", "zoo.csv", "--pattern", "The {object} swims."], "exactly one {object} and one {attribute}"),
        (["--gold", "zoo.csv"], "at least one pattern"),
        (["--gold", "zoo.csv", "--pattern", "so " * 600 + PATTERN, "--model", "never/loaded"], "limit of 512"),
        (["--gold", "zoo.csv", "--pattern", "鳥" * 10_000 + PATTERN, "--model", "never/loaded"], "limit of 10,000"),
        (["--gold", "absent.csv", "--pattern", PATTERN], "Cannot read absent.csv"),
        (["--objects", "empty.txt", "--attributes", "empty.txt", "--pattern", PATTERN], "empty.txt is empty"),
        (["--objects", "empty.txt", "--pattern", PATTERN], "in one way"),
        (["--dataset", "animals", "--device", "gpu"], "no device 'gpu'"),
        (["--dataset", "pets"], "Choose from"),
        (["--dataset", "animals", "--pool", "sum"], "Choose from 'avg', 'max'"),
        (["--gold", "zoo.csv", "--labels", "zoo.csv", "--pattern", PATTERN], "none is left to score"),
    ],
)
def test_a_mistake_gets_one_message(cli, arguments, cause):
    Path("empty.txt").write_text("\n")
    output = cli("probe", *arguments, "--out", "o", status=2)
    assert cause in output.err and output.err.count("Error:") == 1 and not output.out and not Path("o").exists()


def test_without_a_network_a_cached_model_works_and_another_is_a_clear_error(distilbert, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    script = f"import lattice_nb as ln; print(ln.load_model({DISTILBERT!r}).revision)\n"
    script += "try: ln.load_model('distilbert/never-downloaded')\nexcept ln.InputError as error: print(error)"
    revision, message = run_python(script).splitlines()
    assert revision == distilbert.revision and "needs a network" in message


def test_a_users_file_in_the_way_is_left_alone(cli):
    Path("context.csv").write_text("object,attribute\nduck,swim\n")
    assert "did not write" in cli("lattice", "context.csv", "--out", ".", status=2).err
    assert Path("context.csv").read_text() == "object,attribute\nduck,swim\n"


def test_the_installed_command_shows_no_traceback_and_help_loads_nothing_heavy():
    result = subprocess.run(
        [Path(sys.executable).with_name("lattice-nb"), "lattice", "absent.cxt"], capture_output=True, text=True
    )
    assert result.returncode == 2 and result.stderr.startswith("Error: Cannot read") and result.stderr.count("\n") == 1
    run_python("import sys, lattice_nb.cli; assert not {'numpy', 'pandas', 'torch'} & set(sys.modules)")


def test_exports_that_are_left_out_are_named(cli, monkeypatch):
    monkeypatch.setattr("lattice_nb.views.outputs.MOST_EXPORTED", 7)
    assert "lattice.json are left out: 8 concepts" in cli("lattice", "zoo.csv", "--out", "o").err
    assert not Path("o/lattice.json").exists()
