"""From a model to crosses: accuracy floors, thresholds, and models that were edited after loading."""

import numpy as np
import pytest
import torch
from conftest import DISTILBERT, DISTILGPT2

import lattice_nb as ln
from lattice_nb.fca.context import little_zoo

pytestmark = pytest.mark.filterwarnings("ignore:The model seems", "ignore:With fewer")
LANGUAGE, CAN = "The official language of {object} is {attribute}.", "The {object} can {attribute}."


@pytest.fixture(scope="module")
def sparse(distilbert):
    gold = ln.load_dataset("regions").gold
    gold = gold.select(gold.objects[::3])
    return ln.probe(distilbert, LANGUAGE, gold.objects, [*gold.attributes, "Old Church Slavonic", "Tok Pisin"]), gold


@pytest.fixture(scope="module")
def dense(distilbert):
    data = ln.load_dataset("animals")
    gold = data.gold.select(data.gold.objects[::2])
    return ln.probe(distilbert, data.patterns[:2], gold.objects, gold.attributes), gold


def test_floors(sparse, dense):
    assert ln.evaluate(*sparse)["f1"] > 0.7
    assert ln.evaluate(*dense)["auc"] > 0.68 > ln.evaluate(dense[0].with_options(calibrate=False), dense[1])["auc"]
    assert (sparse[0].verdict.level, dense[0].verdict.level) == ("usable", "rough") and "`ask`" in str(dense[0].verdict)


def test_a_long_name_is_not_lifted_into_the_table(sparse):
    run = sparse[0]
    assert not run.context().extent("Tok Pisin") and not run.context().extent("Old Church Slavonic")
    assert run.scores.max(axis=None) <= 1 and run.raw_scores.sum(axis=1).max() <= 1


def test_an_encoder_counts_in_a_sparse_table(distilbert, sparse):
    run, encoder = sparse[0], ln.load_encoder("sentence-transformers/all-MiniLM-L6-v2")
    helped = ln.probe(distilbert, LANGUAGE, run.objects, run.attributes, encoder=encoder)
    assert helped.evidence.blend.choice > 0.8 and abs(helped.scores - run.scores).max().max() > 0.05
    assert ln.evaluate(helped, sparse[1])["f1"] > 0.7


def test_a_threshold_keeps_its_rule(distilbert):
    words = ["France", "Japan", "Peru", "Egypt", "Kenya", "Norway"], ["Paris", "Tokyo", "Lima", "Cairo", "Nairobi"]
    clear = ln.probe(distilbert, "{attribute} is a city in {object}.", *words, direction="object")
    hinted = clear.with_options(per_object=3)
    assert clear.context().crosses < hinted.context().crosses == 18
    assert hinted.with_options(threshold=hinted.cut.threshold).context() == hinted.context()
    widget = ln.explore(hinted)
    for i, step in enumerate(widget.data["steps"]):
        widget.step = i
        assert widget.context.crosses == step["crosses"]


@pytest.mark.parametrize("choice", [{"threshold": 0.9}, {"rule": "minmax"}, {"rule": "sigmoid", "threshold": 0.7}])
def test_labels_keep_an_earlier_cut(dense, choice):
    run = dense[0].with_options(**choice)
    labelled = run.with_labels(dense[1].select(dense[1].objects[:2]))
    assert (labelled.cut.rule, labelled.cut.threshold) == (run.cut.rule, run.cut.threshold)


def blocks(network):
    return network.base_model.h if hasattr(network.base_model, "h") else network.base_model.transformer.layer


def widest(network):
    return max(blocks(network)[2].parameters(), key=torch.numel)


EDITS = {
    "in place": lambda network: widest(network).data.zero_(),
    "shuffled": lambda network: setattr(widest(network), "data", widest(network).data.flip(0)),
    "replaced": lambda network: blocks(network).__setitem__(2, blocks(network)[3]),
    "hooked": lambda network: blocks(network)[2].register_forward_pre_hook(lambda _, x: (x[0] / 2, *x[1:])),
}


@pytest.fixture(scope="module", params=[DISTILBERT, DISTILGPT2])
def intact(request):
    return ln.load_model(request.param, "cpu")


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_model_gives_its_own_scores_and_keeps_out_of_the_cache(intact, edit, fresh_cache):
    def read(model, verbs, cache=True):
        run = ln.probe(model, CAN, little_zoo().objects, verbs, direction="attribute", calibrate=False, cache=cache)
        return run.tensor.log_prob.values.ravel(), run.reader.models[0]

    model = ln.load_model(intact.name, "cpu")
    before = read(model, ["fly"])[0]
    if edit == "replaced" and model.kind == "causal":
        model.network.config.use_cache = False  # two layers would share one slot of it
    EDITS[edit](model.network)
    (edited, card), tokenizer = read(model, ["fly"]), model.tokenizer
    with torch.inference_mode():
        if model.kind == "masked":
            chances = model.network(**tokenizer("The eagle can [MASK].", return_tensors="pt")).logits[0].log_softmax(-1)
            plain = chances[4, tokenizer.convert_tokens_to_ids("fly")]
        else:
            ids = torch.tensor(tokenizer(tokenizer.bos_token + "The eagle can fly.")["input_ids"])
            plain = model.network(ids[None]).logits[0, :-1].log_softmax(-1).gather(1, ids[1:, None])[-2:].sum()
    assert edited[0] == pytest.approx(plain.item(), abs=1e-3) and abs(edited - before).max() > 0.01 and card.edited
    read(model, ["lay eggs"])
    both = ["fly", "lay eggs"]
    assert np.allclose(read(intact, both)[0], read(intact, both, cache=False)[0], atol=1e-3)


def test_each_weight_is_held_once(distilbert):
    from lattice_nb.models.running import runner_for

    shortcut = runner_for(distilbert).shortcut
    parts = [*shortcut.body.modules(), shortcut.decoder]
    held = [value for part in parts for value in [*vars(part).values(), *part.parameters()] if torch.is_tensor(value)]
    own = {weight.data_ptr() for weight in distilbert.network.parameters()}
    assert len(held) > 50 and {tensor.data_ptr() for tensor in held} <= own


def test_a_function_pools_the_patterns(distilbert, tmp_path):
    zoo, patterns = little_zoo(), [CAN, "A {object} likes to {attribute}.", "I saw the {object} {attribute} today."]
    raw = {"calibrate": False, "direction": "attribute"}
    run = ln.probe(distilbert, patterns, zoo.objects, zoo.attributes, pool=np.median, **raw)
    each = [ln.probe(distilbert, pattern, zoo.objects, zoo.attributes, **raw).scores for pattern in patterns]
    assert np.allclose(run.scores, np.median(each, axis=0), rtol=1e-3)
    assert not np.allclose(run.scores, np.mean(each, axis=0), rtol=1e-3)

    opened = ln.load_run(ln.write_run(run, tmp_path / "run"))
    assert opened.scores.equals(run.scores) and opened.context() == run.context()
    ln.write_run(opened, tmp_path / "again")
    with pytest.raises(ln.InputError, match="pass the function once more"):
        ln.revise(opened, objects=["salmon"])
    assert len(ln.revise(opened.with_options(pool=np.median), objects=["salmon"]).objects) == len(zoo.objects) + 1


@pytest.mark.parametrize("pool, cause", [(len, "is called as"), (lambda values, axis: values, "one finite number")])
def test_a_bad_pooling_function_fails_before_the_model_is_needed(pool, cause):
    with pytest.raises(ln.InputError, match=cause):
        ln.probe(None, CAN, ["duck", "lion"], ["fly", "hunt"], pool=pool)


def test_vacuous_implications_are_shown_only_when_asked_for():
    rules = ln.Context.from_dict({"duck": ["fly", "swim"], "lion": ["hunt"], "cod": ["swim"]}).implications()
    assert rules.to_pandas().values.tolist() == [["fly", "swim", 1]]
    assert rules.to_pandas(vacuous=True).support.tolist() == [1, 0] and "1 vacuous rule" in repr(rules)
