"""The true-or-false reader, on the smallest SmolLM2."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from conftest import SMOL, need_dataset

import lattice_nb as ln
from lattice_nb.evaluation.datasets import known_classes
from lattice_nb.models.engine import Engine
from lattice_nb.models.running import runner_for
from lattice_nb.readers.asking import INSTRUCTION, solved_examples
from lattice_nb.readers.judges import LocalJudge
from lattice_nb.runs.cells import typed_run

pytestmark = pytest.mark.filterwarnings("ignore:The model")
OBJECTS, ATTRIBUTES = ["owl", "brown rice", "Mozart", "ducks"], ["can fly", "Gluten-free", "lays eggs"]
SAID = ["Owl: can fly.", "Owl: Gluten-free.", "Brown rice: can fly.", "Brown rice: Gluten-free."]


@torch.inference_mode()
def plainly(model, text):
    logits = model.network(torch.tensor([model.tokenizer(text)["input_ids"]])).logits[0, -1]
    true, false = logits[model.tokenizer(" True False")["input_ids"]]
    return (true - false).item()


@pytest.mark.parametrize("chat", [False, True])
def test_log_odds_equal_a_plain_pass(smol, chat):
    turn = [{"role": "user", "content": INSTRUCTION}]
    opening = smol.tokenizer.apply_chat_template(turn, tokenize=False, add_generation_prompt=True)
    preamble = (opening if chat else f"{INSTRUCTION}\n") + solved_examples()
    found = LocalJudge(Engine(smol, cache=False), chat).weigh(INSTRUCTION, solved_examples(), SAID)
    assert np.allclose(found, [plainly(smol, preamble + text) for text in SAID], atol=1e-3)
    assert runner_for(smol).shortcut


def test_a_run_that_was_read_through_the_chat_template_reads_new_objects_so_too(smol, tmp_path):
    run = ln.ask(smol, ["duck"], ["can fly"], domain="")
    reader = replace(run.reader, models=(replace(run.reader.models[0], chat=True),))
    table = replace(run.table, reading=replace(run.table.reading, reader=reader))
    saved = ln.load_run(replace(run, table=table).save(tmp_path / "run.npz"))
    turn = [{"role": "user", "content": INSTRUCTION}]
    opening = smol.tokenizer.apply_chat_template(turn, tokenize=False, add_generation_prompt=True)
    found = ln.revise(saved, objects=["owl"], model=smol).tensor.log_odds.sel(object="owl").item()
    assert found == pytest.approx(plainly(smol, opening + solved_examples() + SAID[0]), abs=1e-3)


def test_completions_equal_greedy_generation(smol):
    examples, lines = "France => Paris.\nItaly => Rome.\n", ["Japan =>", "The Argentine Republic =>"]
    for line, said in zip(lines, LocalJudge(Engine(smol, cache=False)).complete("Capitals", examples, lines)):
        ids = smol.tokenizer(f"Capitals\n{examples}{line}", return_tensors="pt")
        greedy = smol.network.generate(**ids, max_new_tokens=6, do_sample=False)[0, ids["input_ids"].shape[1] :]
        assert said.endswith(".") and smol.tokenizer.decode(greedy).startswith(said)


@pytest.mark.parametrize(
    "family, settings",
    [
        ("GPT2", {}),
        ("Bloom", {}),
        ("Mpt", {}),
        ("Mistral", {"sliding_window": 40, "num_key_value_heads": 2, "intermediate_size": 64}),
        ("GPTNeo", {"window_size": 40, "attention_types": [[["global", "local"], 1]]}),
        ("Gemma2", {"final_logit_softcapping": 2.0, "num_key_value_heads": 2, "intermediate_size": 64, "head_dim": 32}),
        ("Granite", {"logits_scaling": 4.0, "num_key_value_heads": 2, "intermediate_size": 64}),
    ],
)
def test_any_causal_architecture_gives_the_plain_numbers(smol, family, settings):
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.2}
    config = getattr(transformers, f"{family}Config")(vocab_size=len(smol.tokenizer), **sizes, **settings)
    model = ln.LanguageModel(
        family, "causal", smol.tokenizer, transformers.AutoModelForCausalLM.from_config(config).eval()
    )
    expected = [plainly(model, f"{INSTRUCTION}\n{solved_examples()}{text}") for text in SAID]
    found = LocalJudge(Engine(model)).weigh(INSTRUCTION, solved_examples(), SAID)
    assert np.allclose(found, expected, atol=1e-3)


def test_more_objects_change_no_old_cell_and_cost_only_their_own(smol, fresh_cache, monkeypatch):
    first, runner, asked = ln.ask(smol, OBJECTS, ATTRIBUTES), runner_for(smol), []
    run = runner.run
    monkeypatch.setattr(runner, "run", lambda quiz, batch, *more: asked.extend(batch) or run(quiz, batch, *more))
    more = ["killer whale", "bat", "tea", "Boeing 747", "ant", *OBJECTS]
    assert ln.ask(smol, more, ATTRIBUTES).scores.loc[OBJECTS].equals(first.scores) and len(asked) == 5 * 3
    afresh = ln.ask(smol, more, ATTRIBUTES, cache=False, batch_size=2)
    assert np.allclose(afresh.scores.loc[OBJECTS], first.scores, atol=1e-4)
    assert afresh.context().select(OBJECTS) == first.context()


def test_a_pattern_and_a_domain_reach_the_model(smol):
    plain, patterned, hinted = (
        ln.ask(smol, ["bass"], ["swim"], **options).tensor.log_odds.values.ravel()
        for options in ({}, {"patterns": ["A {object} can {attribute}.", "{object}s {attribute}."]}, {"domain": "fish"})
    )
    assert len({*plain, *patterned, *hinted}) == 4


def test_a_cluster_gives_the_same_answers(smol):
    from distributed import Client

    with Client(processes=False, n_workers=1, dashboard_address=None, protocol="tcp://", host="127.0.0.1") as client:
        spread = ln.ask(smol, OBJECTS, ATTRIBUTES, cache=False, client=client)
    assert np.allclose(spread.scores, ln.ask(smol, OBJECTS, ATTRIBUTES).scores, atol=1e-4)


def test_a_masked_model_is_sent_to_probe(distilbert):
    with pytest.raises(ln.InputError, match="use probe"):
        ln.ask(distilbert, OBJECTS, ATTRIBUTES)


def test_the_command_previews_asks_and_ends_with_the_verdict(cli):
    pd.DataFrame({"Thing": OBJECTS, "Trait": [*ATTRIBUTES, None]}).to_excel("mine.xlsx", index=False)
    lists = ["--objects", "mine.xlsx", "--objects-column", "Thing", "--attributes", "mine.xlsx"]
    assert "--attributes-column" in cli("ask", *lists, "--preview", status=2).err
    lists += ["--attributes-column", "trait"]
    shown = cli("ask", *lists, "--preview", "--model", "never/loaded").out
    assert "Owl: can fly." in shown and "Ducks: lays eggs." in shown and "12 cells" in shown
    printed, run = cli("ask", *lists, "--model", SMOL, "--out", "o").out, ln.load_run("o")
    assert " ".join(printed.split()).endswith(str(run.verdict)) and "cannot vouch" in str(run.verdict)
    assert run.objects == tuple(OBJECTS) and run.confidence.max().max() < 0.7


def test_an_interrupted_call_writes_nothing_and_is_cheap_to_repeat(cli, monkeypatch, fresh_cache):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("lattice_nb.readers.asking.Asking.least_skill", -1)
    monkeypatch.setattr("lattice_nb.readers.truth._unknown", lambda *_: [])
    monkeypatch.setattr("lattice_nb.sorting.sorted.find_kinds", interrupted)
    command = ["ask", "--gold", "zoo.csv", "--model", SMOL, "--out", "o"]
    assert "goes on from here" in cli(*command, status=130).err and not Path("o").exists()
    monkeypatch.setattr("lattice_nb.models.running.Runner.run", lambda *_: pytest.fail("a cell was read again"))
    cli(*command, "--no-suggest")
    assert len(ln.load_run("o").objects) == 6


def test_short_memory_names_a_smaller_model_before_any_download(cli, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 4.6e9, "total": 6e9}))
    monkeypatch.setattr("lattice_nb.models.loading.best_device", lambda: "cpu")
    assert "--model HuggingFaceTB/SmolLM2-1.7B" in cli("ask", "--gold", "zoo.csv", "--out", "o", status=2).err
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 5e9, "total": 6e9}))
    assert "about 7.4 GB" in cli("ask", "--gold", "zoo.csv", "--exact", "--out", "o", status=2).err


def test_the_audit_measures_the_table_as_it_was():
    random = np.random.default_rng(0)
    names, log_odds = [[f"{kind}{i}" for i in range(20)] for kind in "gm"], random.normal(0, 6, (20, 20))
    run = typed_run(log_odds, *names)
    cells, answers = run.audit_cells(), pd.DataFrame(np.nan, *names)
    for i, cell in enumerate(cells):
        answers.loc[cell] = float(run.context().to_pandas().loc[cell] != (i < 12))  # twelve are wrong
    audited = run.with_labels(answers)
    assert len(cells) == 30 and not audited.audit_cells() and run.verdict.accuracy is None
    assert audited.verdict.accuracy == pytest.approx((0.6, 0.423, 0.754), abs=1e-3)  # Wilson's, by hand
    further = audited.with_labels(pd.DataFrame(1.0, *names).where(~audited.labelled).iloc[:5])
    assert further.verdict.accuracy == audited.verdict.accuracy, "other answers do not move the audit"
    assert (run.verdict.level, audited.verdict.level) == ("usable", "rough")
    answers.loc[cells[0]] = np.nan
    assert run.with_labels(answers).verdict.accuracy is None, "a part of the audit may be just its mistakes"


@pytest.mark.parametrize("name", ["things", "elements", "candy"])
def test_a_dataset_has_the_crosses_of_its_gold_table(name, test_data):
    need_dataset(name)
    gold = ln.Context.read(test_data / f"gold/{name}.csv")
    ours = ln.load_dataset(name).gold
    assert ours.shape == gold.shape and ours.select(gold.objects, gold.attributes) == gold


def test_zoos_classes():
    need_dataset("zoo")
    assert {kind: len(names) for kind, names in known_classes("zoo").items()} == {
        "mammals": 41,
        "birds": 20,
        "fish": 13,
        "insects": 8,
    }
