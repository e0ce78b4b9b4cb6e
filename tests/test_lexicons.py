"The modifier tests on a researcher's own words: other languages, words that a model lacks, ties and ceilings."

import json
import re
import zlib

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

import lattice_nb as ln

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
ITALIAN = """word,type,feminine,position,gender,feminine plural
rosso,intersective,rossa,after,,rosse
verde,intersective,verde,After,,verdi
falso,privative,falsa,before,,false
casa,noun,,,Feminine,
libro,noun,,,masculine,
forbici,noun,,,feminine plural,
"""
KINDS = {"S-I": "red wet round wild tall", "S-NI": "good bad able", "NS-Pr": "fake toy mock sham"}
TYPES = {word: kind for kind, words in KINDS.items() for word in words.split()}
NOUNS = ["dog", "gun", "law", "cup"]


def noise(texts):
    return np.array([np.random.default_rng(zlib.crc32(text.encode())).normal(size=40) for text in texts])


def english(without=()):
    rows = [*TYPES.items(), *((noun, "noun") for noun in NOUNS)]
    return pd.DataFrame([row for row in rows if row[0] not in without], columns=["word", "type"])


def saved(text, folder):
    (folder / "l.csv").write_text(text, encoding="utf-8")
    return folder / "l.csv"


def test_phrases_are_embedded_and_reported_as_a_speaker_would_write_them(tmp_path):
    seen = []
    results = ln.modifier_tests(lambda texts: seen.extend(texts) or noise(texts), saved(ITALIAN, tmp_path))
    wanted = {"casa rossa", "libro rosso", "falsa casa", "forbici verdi", "falsa casa rossa", "casa verde rossa"}
    assert wanted <= set(results.phrases.phrase) <= set(seen)
    assert not any(re.search("rosso .*casa|casa .*rosso", text) for text in seen)
    row, (phrase, adjective) = results.phrases.set_index("phrase").loc["casa rossa"], noise(["casa rossa", "rossa"])
    cosine = phrase @ adjective / np.linalg.norm(phrase) / np.linalg.norm(adjective)
    assert row.modifiers == "rosso" and row.distance_to_adjective == pytest.approx(1 - cosine)
    folder = ln.write_modifiers(results, tmp_path / "o")
    for name in "report.html", "modifiers.json", "phrases.csv", "table.tex":
        assert "casa rossa" in (folder / name).read_text(encoding="utf-8")
    assert repr(results).index("casa rossa") < repr(results).index("intersectivity")


def test_the_spanish_lexicon(test_data):
    lexicon = ln.load_lexicon(test_data.parent / "inputs/research/spanish.csv")
    assert {"mesa roja", "libro rojo", "presunta abogada"} <= set(ln.modifier_tests(noise, lexicon, 1).phrases.phrase)


def test_a_function_may_write_the_phrases_and_their_parts():
    seen = []
    results = ln.modifier_tests(
        lambda texts: seen.extend(texts) or noise(texts),
        english(),
        phrase=lambda some, noun: f"{noun}-{'+'.join(some)}",
    )
    assert {"dog-red", "dog-red+fake"} <= set(results.phrases.phrase) and "red dog" not in seen
    with pytest.raises(ln.InputError, match="must give a text"):
        ln.modifier_tests(noise, english(), phrase=lambda some, noun: None)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("position", "posizione", "'posizione' is not understood"),
        ("type,feminine", "type,femenine", "'femenine' is not understood"),
        ("Feminine", "feminine\ncosa,noun,,,femenine", "'femenine'.* no column of forms"),
        ("rossa,after", "rossa,", "line 2: 'rosso' has '' under 'position'"),
        ("rossa,after", "rossa,dopo", "line 2.*'before'"),
        ("rossa,after", ",after", "line 2: 'rosso' has '' under 'feminine'"),
        ("libro,noun,,,masculine", "libro,noun,,,", "line 6: 'libro' has '' under 'gender'"),
        ("libro,noun", "casa,noun", "line 6: 'casa' already has"),
        ("gender,", "class,", "two columns"),
    ],
)
def test_no_column_or_gap_is_guessed_at(old, new, message, tmp_path):
    with pytest.raises(ln.InputError, match=message):
        ln.load_lexicon(saved(ITALIAN.replace(old, new), tmp_path))


def test_json_and_a_file_with_no_header_are_held_to_the_same_columns(tmp_path):
    pd.read_csv(saved(ITALIAN, tmp_path)).to_json(tmp_path / "l.json", orient="records")
    assert ln.load_lexicon(tmp_path / "l.json") == ln.load_lexicon(tmp_path / "l.csv")
    with pytest.raises(ln.InputError, match="'column 4'.* not understood"):
        ln.load_lexicon(saved(ITALIAN.split("\n", 1)[1], tmp_path))


def test_a_word_may_be_a_noun_and_an_adjective():
    both = pd.concat([english(), pd.DataFrame({"word": ["toy"], "type": ["noun"]})])
    phrases = set(ln.modifier_tests(noise, both).phrases.phrase)
    assert {"toy gun", "red toy"} <= phrases and not {"toy toy", "red toy toy"} & phrases


@pytest.mark.parametrize("lacking", [("wet", "tall", "bad", "sham"), ("cup",)])
def test_words_with_no_vector_are_left_out_and_named(lacking, tmp_path):
    words = [word for word in [*TYPES, *NOUNS] if word not in lacking]
    (tmp_path / "v.txt").write_text("\n".join(" ".join([w, *map(str, v)]) for w, v in zip(words, noise(words))))
    with pytest.warns(ln.LatticeWarning, match=lacking[0]):
        found = ln.modifier_tests(tmp_path / "v.txt", english())
    clean = ln.modifier_tests(tmp_path / "v.txt", english(lacking))
    assert found.verdicts == clean.verdicts and found.p_values == clean.p_values and found.left_out == lacking
    assert found.table().equals(clean.table())
    folder = ln.write_modifiers([found, clean], tmp_path / "o")
    texts = [(folder / name).read_text(encoding="utf-8") for name in ("report.html", "table.csv", "table.tex")]
    texts += [repr(found), ln.modifier_figure(found).get_supxlabel()]
    assert all(word in text for word in lacking for text in texts)
    assert json.loads((folder / "modifiers.json").read_text())["left_out"] == list(lacking)
    assert lacking[0] in pd.read_csv(folder / "phrases.csv").left_out[0]


@pytest.mark.filterwarnings("ignore")
def test_a_function_that_gives_zeros_lacks_those_words():
    def lacking(words):
        return lambda texts: noise(texts) * np.array([[text not in words] for text in texts])

    assert ln.modifier_tests(lacking({"red"}), english(), 1).left_out == ("red",)
    with pytest.raises(ln.InputError, match="'dog'.*too few"):
        ln.modifier_tests(lacking(NOUNS[:3]), english(), 1)
    with pytest.raises(ln.InputError, match="'fake'.*too few"):
        ln.modifier_tests(lacking({"red", "wet", "round", "fake", "toy"}), english(), 1)


@pytest.mark.parametrize("pooling", [None, "mean"])
def test_words_that_the_tokenizer_cannot_spell(pooling):
    encoder, khmer = ln.load_encoder(MINILM, pooling), ["ក្រហម", "ខៀវ", "ឆ្កែ", "ផ្ទះ"]
    with pytest.raises(ln.InputError, match=f"{khmer[0]}.*too few"):
        ln.modifier_tests(encoder, pd.DataFrame({"word": khmer, "type": ["S-I", "S-I", "noun", "noun"]}))
    mixed = pd.concat([english(), pd.DataFrame({"word": khmer[:1], "type": ["NS-Pr"]})])
    with pytest.warns(ln.LatticeWarning, match=khmer[0]):
        assert ln.modifier_tests(encoder, mixed, 1).verdicts == ln.modifier_tests(encoder, english(), 1).verdicts


def test_the_thai_lexicon_is_refused(test_data):
    with pytest.raises(ln.InputError, match="สีแดง"):
        ln.modifier_tests(MINILM, test_data.parent / "inputs/research/thai.csv")


def test_ties_are_not_wins():
    def deaf_to_intersectives(texts):
        return noise([text.split()[-1] if TYPES.get(text.split()[0]) == "S-I" else text for text in texts])

    results = ln.modifier_tests(deaf_to_intersectives, english(), 1)
    assert results.table().loc["intersectivity", "S-I"] == 1  # as the paper counts
    assert "yes for 0%" in results.verdicts["intersectivity"]
    constant = ln.modifier_tests(lambda texts: np.ones((len(texts), 3)), english(), 1).verdicts
    assert "As Montague" not in str(constant) and "in 50% of" in constant["pairs"]


def test_at_the_ceiling_the_margins_decide_and_nothing_claims_certainty(tmp_path):
    def averaged(texts):
        "Each phrase lies between its words, but only an intersective one lies halfway."
        weight = {word: 1 if kind == "S-I" else 0.4 for word, kind in TYPES.items()}
        return [sum(weight.get(word, 1) * noise([word])[0] for word in text.split()) for text in texts]

    results = ln.modifier_tests(averaged, english(), 1)
    assert (results.table().loc["intersectivity"] == 1).all()
    assert (
        "As Montague predicts: every type passes, so the test is at its ceiling" in results.verdicts["intersectivity"]
    )
    for test in "intersectivity", "pairs", "non_subsectivity":
        assert (results.by_type[test].high - results.by_type[test].low > 0.1).all()
    assert "+0 to +0" not in repr(results) and "= 0.000" not in repr(results)
    figure = ln.modifier_figure(results)
    chances = [(axes.texts[0].get_text(), round(axes.texts[0].xy[0], 2)) for axes in figure.axes[::2]]
    assert chances == [("chance, 1/3", 0.33), ("chance, 1/2", 0.5), ("chance, 1/2", 0.5)]
    picture = imread(ln.write_modifiers([results, results], tmp_path) / "modifiers.png")
    assert np.ptp(picture[..., :3], axis=2).max() < 0.01  # grey


def test_the_table_has_a_row_for_each_test_and_model(tmp_path):
    results = [ln.modifier_tests(ln.Encoder(name, noise), english()) for name in ("a_b & 5%", "other")]
    table, phrases = ln.modifier_table(results), results[0].phrases
    assert table.shape == (8, 3) and table.index.names == ["test", "model"]
    assert (
        table.loc[("non-subsectivity", "other"), "NS-Pr"] == phrases.query("types == 'NS-Pr'").non_subsectivity.mean()
    )
    folder = ln.write_modifiers(results, tmp_path)
    assert np.allclose(pd.read_csv(folder / "table.csv", index_col=[0, 1]), table, atol=1e-4)
    assert r"a\_b \& 5\%" in (folder / "table.tex").read_text()
