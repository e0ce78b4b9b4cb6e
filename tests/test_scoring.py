"""Scores against plain transformers calls, one sentence at a time."""

import copy
import warnings
from copy import deepcopy
from functools import lru_cache

import numpy as np
import pytest
import torch
import transformers
from conftest import BERT, DISTILBERT, DISTILGPT2

import lattice_nb as ln
from lattice_nb.models.pieces import tokenise
from lattice_nb.models.running import runner_for

ROBERTA, XLMR = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
ENGLISH = (
    ["{object} can {attribute}.", "If it can {attribute}, it may be the {object}."],
    ["duck", "killer whale", "platypus"],
    ["swim", "hold its breath"],
)
FAMILIES = [
    (DISTILBERT, ENGLISH),
    (DISTILGPT2, ENGLISH),
    (ROBERTA, ENGLISH),
    *(
        pytest.param(name, words, marks=pytest.mark.slow)
        for name, words in [
            (BERT, ENGLISH),
            ("google-bert/bert-base-cased", ENGLISH),
            ("answerdotai/ModernBERT-base", ENGLISH),
            ("openai-community/gpt2", ENGLISH),
            ("HuggingFaceTB/SmolLM2-135M-Instruct", ENGLISH),
            (
                XLMR,
                (["Die Amtssprache von {object} ist {attribute}."], ["Österreich", "São Tomé"], ["Deutsch", "Suaheli"]),
            ),
            (XLMR, (["{object}的官方语言是{attribute}。"], ["法国", "巴西"], ["法语", "葡萄牙语"])),
        ]
    ),
]
load = lru_cache(2)(ln.load_model)
pytestmark = pytest.mark.filterwarnings("ignore:The model seems", "ignore:With fewer")


@torch.inference_mode()
def plain_pass(model, tokens):
    return model.network(torch.tensor([tokens], device=model.network.device)).logits[0].log_softmax(-1)


def plainly(model, pattern, words, slot, method, log_probs=plain_pass):
    """One cell, with no code of the package. Pieces are those whose offsets touch the word or the space before it."""
    text = pattern.format(**words)
    start = len(pattern[: pattern.index("{" + slot)].format(**words))
    encoded = model.tokenizer(text, return_offsets_mapping=True, add_special_tokens=model.kind == "masked")
    ids, low = encoded["input_ids"], len(text[:start].rstrip())
    places = [i for i, (a, b) in enumerate(encoded["offset_mapping"]) if b > low and a < start + len(words[slot])]
    if model.kind == "causal":
        every = log_probs(model, (model.tokenizer.bos_token_id, *ids))
        return sum(every[i, ids[i]].item() for i in range(places[0], len(ids)))
    total = 0
    for place in places:
        hidden = [p for p in places if method == "masks" or p >= place]
        masked = tuple(model.tokenizer.mask_token_id if i in hidden else t for i, t in enumerate(ids))
        total += log_probs(model, masked)[place, ids[place]].item()
    return total


def check_against_plain(model, patterns, objects, attributes):
    once = lru_cache(None)(plain_pass)  # many cells share a masked sentence
    for method in ("masks", "chain") if model.kind == "masked" else ("masks",):
        tensor = ln.probe(model, patterns, objects, attributes, method=method, cache=False).tensor.log_prob
        for (g, m, pattern, slot, _), score in tensor.to_series().items():
            assert score == pytest.approx(
                plainly(model, pattern, {"object": g, "attribute": m}, slot, method, once), abs=1e-3
            )
        again = ln.probe(
            model, patterns[::-1], objects[::-1], attributes[::-1], method=method, cache=False, batch_size=1
        )
        assert abs(again.tensor.log_prob - tensor).max() < 1e-3


@pytest.mark.parametrize("name, words", FAMILIES)
def test_scores_equal_the_plain_computation(name, words):
    model = load(name)
    assert runner_for(model).shortcut, "this family should take the fast path"
    check_against_plain(model, *words)


@pytest.mark.parametrize("family, donor", [("Bloom", DISTILGPT2), ("MobileBert", DISTILBERT), ("Albert", DISTILBERT)])
def test_other_architectures_work(family, donor):
    torch.manual_seed(0)
    tokenizer, kind = load(donor).tokenizer, load(donor).kind
    sizes = {"hidden_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2, "embedding_size": 64}
    config = getattr(transformers, f"{family}Config")(vocab_size=len(tokenizer), initializer_range=0.1, **sizes)
    auto = transformers.AutoModelForMaskedLM if kind == "masked" else transformers.AutoModelForCausalLM
    check_against_plain(ln.LanguageModel(family, kind, tokenizer, auto.from_config(config).eval()), *ENGLISH)


def test_whole_words_are_scored_with_their_leading_space():
    model, foods = load(ROBERTA), ["pizza", "banana", "pasta", "damn", "damnation"]
    run = ln.probe(model, "{object} eat a {attribute}.", ["I"], foods, preset="paper", cache=False)
    expected = [
        plainly(model, "{object} eat a {attribute}.", {"object": "I", "attribute": f}, "attribute", "masks")
        for f in foods
    ]
    assert np.allclose(np.log(run.scores.loc["I"]), expected, atol=1e-3) and len(set(run.scores.loc["I"])) == 5


def test_the_article_is_scored_with_the_word_and_never_given_away(distilbert):
    def score(pattern, **options):
        run = ln.probe(distilbert, pattern, ["owl", "duck"], ["fly"], direction="object", cache=False, **options)
        return run.tensor.log_prob.values.ravel()

    assert np.allclose(score("A {object} can {attribute}."), score("An {object} can {attribute}."))
    fill = transformers.pipeline("fill-mask", model=distilbert.network, tokenizer=distilbert.tokenizer)
    [article], _ = fill("[MASK] [MASK] can fly.", targets=["an"])
    [word] = fill("An [MASK] can fly.", targets=["owl"])
    assert score("A {object} can {attribute}.")[0] == pytest.approx(np.log(article["score"] * word["score"]), abs=1e-3)


def test_a_tokenizer_that_adds_a_start_token_gets_no_second_one():
    gpt2 = load(DISTILGPT2)
    eager = transformers.AutoTokenizer.from_pretrained(DISTILGPT2, add_bos_token=True)
    assert eager("duck")["input_ids"][0] == eager.bos_token_id
    model = ln.LanguageModel("eager", "causal", eager, gpt2.network)
    assert tokenise(model, ["duck"], [[(0, 4)]]) == tokenise(gpt2, ["duck"], [[(0, 4)]])


@pytest.mark.parametrize("name", [DISTILBERT, DISTILGPT2, ROBERTA, pytest.param(XLMR, marks=pytest.mark.slow)])
def test_labels_that_look_like_markup_are_text(name):
    model, labels = load(name), ["[MASK]", "a <mask> b", "<|endoftext|>", "</s>", "{attribute}", "{0}", "[Y]"]
    for ids, _ in tokenise(model, labels, [[]] * len(labels)):
        assert not set(ids[1:-1]) & set(model.tokenizer.all_special_ids)
    run = ln.probe(model, "The {object} can {attribute}.", labels, ["fly", "[MASK]"], cache=False)
    assert run.objects == tuple(labels) and np.isfinite(run.scores).all().all()


def test_mistakes_are_named(distilbert, tmp_path):
    with pytest.warns(ln.LatticeWarning, match="predicts punctuation"):
        ln.probe(distilbert, "The {object} can {attribute}", ["duck"], ["fly"], cache=False)
    with pytest.raises(ln.InputError, match="cannot spell '🦆'"):
        ln.probe(distilbert, "The {object} can {attribute}.", ["duck"], ["fly", "🦆"])
    with pytest.raises(ln.InputError, match="The prompt 'The platypus platypus.*tokens.*limit.*512"):
        ln.probe(distilbert, "The {object} can {attribute}.", ["duck", "platypus " * 200], ["fly"])
    deepcopy(distilbert.network.base_model).save_pretrained(tmp_path)
    distilbert.tokenizer.save_pretrained(tmp_path)
    with pytest.raises(ln.InputError, match="without its language-model head"):
        ln.load_model(tmp_path)


def test_single_tokens_take_one_pass_for_each_batch_of_each_pattern(distilbert, monkeypatch):
    runner, batches = runner_for(distilbert), []
    run = runner.run
    monkeypatch.setattr(runner, "run", lambda method, batch, *more: batches.append(batch) or run(method, batch, *more))
    animals = ["duck", "lion", "shark", "eagle", "dog", "cat", "horse"]
    patterns = ["The {object} can {attribute}.", "Every {object} likes to {attribute}."]
    ln.probe(distilbert, patterns, animals, ["fly", "swim", "hunt"], preset="paper", batch_size=3, cache=False)
    assert len(batches) == 2 * 3


def test_lower_precision_is_close_and_leaves_the_network_alone(distilbert):
    before = copy.copy(dict(distilbert.network.named_modules()))
    with warnings.catch_warnings(action="ignore"):
        exact, rough = (
            ln.probe(m, *ENGLISH, cache=False).tensor for m in (distilbert, load(DISTILBERT, None, "bfloat16"))
        )
    assert 0 < (abs(exact.log_prob - rough.log_prob) / exact.pieces).max() < 0.5
    assert before == dict(distilbert.network.named_modules())
