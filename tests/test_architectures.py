"""Architectures that break assumptions, as tiny random networks, against a plain forward pass."""

import json
import unicodedata
import warnings
from functools import cache

import numpy as np
import pytest
import torch
import transformers as tf
from conftest import DISTILBERT, DISTILGPT2

import lattice_nb as ln
from lattice_nb.models.engine import Engine
from lattice_nb.models.loading import best_device, loading
from lattice_nb.models.pieces import tokenise
from lattice_nb.models.running import runner_for
from lattice_nb.readers.judges import LocalJudge
from lattice_nb.readers.patterns import parse_pattern
from lattice_nb.readers.vocabulary import slot_words

pytestmark = pytest.mark.filterwarnings("ignore::lattice_nb.LatticeWarning")
SIZES = {
    "vocab_size": 50257,
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "initializer_range": 0.2,
}
LLAMA = SIZES | {"intermediate_size": 32, "num_key_value_heads": 2}
OBJECTS, VERBS = ["duck", "killer whale"], ["fly", "hold its breath"]
CAUSAL = {  # each with whether it may be read as a tree
    "llama": (lambda: tf.LlamaConfig(**LLAMA), True),
    "unused window": (lambda: tf.MistralConfig(**LLAMA, sliding_window=4096), True),
    "scaled logits": (lambda: tf.GraniteConfig(**LLAMA, logits_scaling=4.0), True),
    "capped logits": (lambda: tf.Gemma2Config(**LLAMA, head_dim=16, final_logit_softcapping=1.0), True),
    "local window": (
        lambda: tf.GPTNeoConfig(
            vocab_size=50257,
            hidden_size=32,
            num_layers=2,
            num_heads=2,
            attention_types=[[["global", "local"], 1]],
            window_size=4,
        ),
        None,
    ),
    "alibi": (lambda: tf.MptConfig(vocab_size=50257, d_model=32, n_layers=2, n_heads=2), False),
    "convolution": (lambda: tf.Lfm2Config(**LLAMA, layer_types=["conv", "full_attention"]), False),
}


shared_tokenizer = cache(tf.AutoTokenizer.from_pretrained)


def saved(network, folder, tokenizer=DISTILGPT2):
    network.save_pretrained(folder)
    (shared_tokenizer(tokenizer) if isinstance(tokenizer, str) else tokenizer).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("family", CAUSAL)
def test_only_a_right_shortcut_is_taken(family, precision, tmp_path):
    torch.manual_seed(0)
    config, tree = CAUSAL[family]
    model = ln.load_model(saved(tf.AutoModelForCausalLM.from_config(config()), tmp_path), "cpu", precision)
    assert tree is None or bool(runner_for(model).shortcut) == tree
    run = ln.probe(model, "{object} can {attribute}.", OBJECTS, VERBS, direction="object", cache=False)
    judge = LocalJudge(Engine(model, cache=False))
    odds = judge.weigh("Say.", "Ice is hot. False\n", [f"{g} can {m}." for g in OBJECTS for m in VERBS])
    tolerance = 1e-3 if precision == "float32" else 0.3
    with torch.inference_mode():
        ids = torch.tensor(model.tokenizer("<|endoftext|>killer whale can hold its breath.")["input_ids"])
        plain = model.network(ids[None]).logits[0, :-1].float().log_softmax(-1).gather(1, ids[1:, None]).sum()
        ids = model.tokenizer("Say.\nIce is hot. False\nkiller whale can hold its breath.", return_tensors="pt")[
            "input_ids"
        ]
        true, false = model.network(ids).logits[0, -1, model.tokenizer(" True False")["input_ids"]].float()
    assert (
        abs(run.tensor.log_prob.values[1, 1].item() - plain) < tolerance and abs(odds[-1] - (true - false)) < tolerance
    )


def test_what_would_score_nonsense_is_refused(tmp_path):
    classifier = tf.GPT2ForSequenceClassification(tf.GPT2Config(n_embd=32, n_layer=1, n_head=2))
    with pytest.raises(ln.InputError, match="without its language-model head"):
        ln.load_model(saved(classifier, tmp_path / "tied"))
    xlnet = tf.XLNetLMHeadModel(tf.XLNetConfig(vocab_size=50257, d_model=32, n_layer=1, n_head=2, d_inner=32))
    with pytest.raises(ln.InputError, match="looks ahead"):
        ln.load_model(saved(xlnet, tmp_path / "both ways"))


def test_the_start_token_is_the_tokenizers_own(tmp_path):
    from tokenizers.processors import TemplateProcessing

    tokenizer = tf.AutoTokenizer.from_pretrained(DISTILGPT2)
    tokenizer.add_special_tokens({"bos_token": "<s>"})
    tokenizer.backend_tokenizer.post_processor = TemplateProcessing(
        "<|endoftext|> $A", special_tokens=[("<|endoftext|>", 50256)]
    )
    [(ids, _)] = tokenise(ln.LanguageModel("as XGLM", "causal", tokenizer, None), ["duck"], [[]])
    assert list(ids) == tokenizer("duck")["input_ids"] and ids[0] != tokenizer.bos_token_id


def test_robertas_positions_start_late(tmp_path):
    config = tf.RobertaConfig(**SIZES, intermediate_size=32, max_position_embeddings=22)
    model = ln.load_model(saved(tf.RobertaForMaskedLM(config), tmp_path, DISTILBERT))
    with pytest.raises(ln.InputError, match="21 tokens.*is 20"):
        ln.probe(model, "{object} " + "very " * 16 + "{attribute}.", ["duck"], ["fly"])


def test_encoders_of_other_shapes(tmp_path):
    texts, torch_of = (
        ["duck", "a very wild duck"],
        lambda tokenizer, text: tokenizer(text, return_tensors="pt")["input_ids"],
    )
    t5 = tf.T5Model(tf.T5Config(vocab_size=30522, d_model=32, d_kv=8, d_ff=32, num_layers=2, num_heads=2)).eval()
    tokenizer = tf.AutoTokenizer.from_pretrained(DISTILBERT)
    ours = ln.load_encoder(saved(t5, tmp_path / "t5", tokenizer), "mean").embed(texts, cache=False)
    assert np.allclose(ours[0], t5.encoder(torch_of(tokenizer, "duck"))[0][0].mean(dim=0).detach(), atol=1e-4)

    xlnet = tf.XLNetModel(tf.XLNetConfig(vocab_size=40, d_model=32, n_layer=1, n_head=2, d_inner=32)).eval()
    vocabulary = [
        (piece, -1.0) for piece in ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "▁duck", "▁a", "▁very", "▁wild"]
    ]
    tokenizer = tf.XLNetTokenizer(vocab=vocabulary)
    ours = ln.load_encoder(saved(xlnet, tmp_path / "xlnet", tokenizer), "cls").embed(texts, cache=False)
    assert np.allclose(ours[0], xlnet(torch_of(tokenizer, "duck"))[0][0, -1].detach(), atol=1e-4)
    with pytest.raises(ln.InputError, match="no cls token"):
        ln.load_encoder(DISTILGPT2, "cls").embed(texts, cache=False)


def test_an_encoder_is_the_network_that_was_saved(tmp_path):
    sizes, tokenizer = SIZES | {"intermediate_size": 32}, tf.AutoTokenizer.from_pretrained(DISTILBERT)
    dpr = tf.DPRContextEncoder(tf.DPRConfig(**sizes)).eval()
    folder = saved(dpr, tmp_path / "dpr", tokenizer)
    plain = dpr(tokenizer("duck", return_tensors="pt")["input_ids"]).pooler_output.detach()
    assert np.allclose(ln.load_encoder(folder, "cls").embed(["duck"], cache=False), plain, atol=1e-4)
    with pytest.raises(ln.InputError, match="wrong network"):
        ln.load_encoder(folder)

    bert = tf.BertModel(tf.BertConfig(**sizes)).eval().bfloat16()
    folder = saved(bert, tmp_path / "bert", tokenizer)
    plain = bert.float()(tokenizer("duck", return_tensors="pt")["input_ids"])[0].mean(dim=1).detach()
    config = json.loads((folder / "config.json").read_text())
    for pooling in None, "mean":
        (folder / "config.json").write_text(json.dumps(config))
        assert np.allclose(ln.load_encoder(folder, pooling).embed(["duck"], cache=False), plain, atol=1e-4)
        for change, message in (
            ({"num_hidden_layers": 3}, "lacks weights"),
            ({"auto_map": {"AutoModel": "own.Own"}}, "own code"),
        ):
            (folder / "config.json").write_text(json.dumps(config | change))
            with pytest.raises(ln.InputError, match=message):
                ln.load_encoder(folder, pooling)


def test_remedies(tmp_path):
    for cause, remedy in {
        "You are trying to access a gated repo.": "hf auth login",
        "You need to have sentencepiece": "pip install sentencepiece",
    }.items():
        with pytest.raises(ln.InputError, match=remedy), loading("any"):
            raise OSError(cause)
    (tmp_path / "adapter_config.json").write_text('{"peft_type": "LORA"}')
    with pytest.raises(ln.InputError, match="LoRA adapter"):
        ln.load_model(tmp_path)


def test_the_device_auto_gives_the_same_scores(distilbert):
    scores = [
        ln.probe(model, "A {object} can {attribute}.", OBJECTS, VERBS, cache=False).tensor.log_prob
        for model in (distilbert, ln.load_model(DISTILBERT, "auto"))
    ]
    assert np.allclose(*scores, atol=1e-3)


@pytest.mark.parametrize("offloaded", ["transformer.h.3", "lm_head"])
def test_accelerates_hooks_are_not_taken_for_edits(offloaded, tmp_path):
    from accelerate import dispatch_model

    usual, spread = (ln.load_model(DISTILGPT2, "cpu") for _ in range(2))
    parts = ["transformer.wte", "transformer.wpe", "transformer.drop", "transformer.ln_f", "lm_head"]
    places = dict.fromkeys([*parts, *(f"transformer.h.{i}" for i in range(6))], "cpu") | {offloaded: "disk"}
    dispatch_model(spread.network, places, offload_dir=tmp_path)
    assert hasattr(spread.network.get_submodule(offloaded), "_hf_hook")
    assert "edited" not in spread.describe() and runner_for(spread).shortcut
    odds = [LocalJudge(Engine(one, cache=False)).weigh("Say.", "No\n", ["A b.", "A c."]) for one in (usual, spread)]
    assert np.allclose(*odds, atol=1e-3)
    spread.network.transformer.h[3].register_forward_hook(lambda *_: None)
    assert spread.describe()["edited"]


def test_a_gpu_that_cannot_compute_or_has_no_room_is_passed_over(monkeypatch):
    from lattice_nb.models import loading

    if torch.cuda.is_available():
        pytest.skip("this needs a torch that cannot really use CUDA")
    with monkeypatch.context() as patch:
        patch.setattr(torch.cuda, "is_available", lambda: True)
        with pytest.warns(ln.LatticeWarning, match="GPU cannot be used.*--device cpu"):
            assert best_device() == "cpu"
    with pytest.raises(ln.InputError, match="Try --device cpu"):
        ln.load_model(DISTILGPT2, "cuda")
    monkeypatch.setattr(loading, "best_device", lambda: "cuda")
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (10**9, 8 * 10**9))
    with pytest.warns(ln.LatticeWarning, match="GPU has 1.0 GB free"):
        assert loading.load_judge(DISTILGPT2).device == "cpu"


def test_decomposed_accents_score_as_composed():
    model, words = ln.load_model(DISTILGPT2), ["Le café {object} est {attribute}.", "crème", "brûlé"]
    runs = [
        ln.probe(model, b, [g], [m], cache=False)
        for b, g, m in (words, [unicodedata.normalize("NFD", w) for w in words])
    ]
    assert np.array_equal(*(run.tensor.log_prob for run in runs))


def tiny_unigram(pieces):
    vocabulary = [(piece, -1.0) for piece in ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "▁", *pieces]]
    network = tf.XLMRobertaForMaskedLM(tf.XLMRobertaConfig(**SIZES, intermediate_size=32)).eval()
    return ln.LanguageModel("as XLM-R", "masked", tf.XLMRobertaTokenizer(vocab=vocabulary), network)


def test_a_token_across_the_slots_edge_names_the_pattern():
    model = tiny_unigram([*"鸭鱼会飞游。", "会飞"])
    with pytest.raises(ln.InputError, match="鸭?.object.会.attribute.*Put a space"):
        ln.probe(model, "{object}会{attribute}。", ["鸭", "鱼"], ["飞", "游"])
    assert ln.probe(model, "{object} 会 {attribute} 。", ["鸭", "鱼"], ["飞", "游"]).scores.shape == (2, 2)


def test_words_with_combining_marks_can_be_discovered():
    words = ["हिन्दी", "ที่นี่", "घर"]
    model = tiny_unigram([*(f"▁{word}" for word in [*words, "it", "ि"]), "."])
    assert slot_words(model, parse_pattern("{object} {attribute}."), "object")[0] == words


def test_damaged_words_among_vectors_load_with_a_warning(tmp_path):
    pytest.importorskip("gensim")
    (tmp_path / "v.txt").write_bytes(b"duck 1 2\nnew york 3 4\ncaf\xc3 5 6\n")
    (tmp_path / "v.bin").write_bytes(
        b"2 2\nduck " + np.float32([1, 2]).tobytes() + b"caf\xc3 " + np.float32([5, 6]).tobytes()
    )
    for name in "v.txt", "v.bin":
        with warnings.catch_warnings(record=True, action="always") as caught:
            assert ln.load_encoder(tmp_path / name).embed(["duck"]).tolist() == [[1, 2]]
        assert "broken character" in str(caught[0].message)
