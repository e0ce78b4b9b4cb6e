import gzip
import json
import zlib
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cosine, euclidean

import lattice_nb as ln
from lattice_nb.cli import main
from lattice_nb.files.downloads import SOURCES, local_copy
from lattice_nb.montague.lexicon import Lexicon

LEXICON = Lexicon({"red": "S-I", "wet": "S-I", "fake": "NS-Pr", "old": "A"}, ("dog", "gun", "law"), {"red": "ruby"})


def vector(text):
    def noise(key):
        return np.random.default_rng(zlib.crc32(key.encode())).normal(0.3, 1, 6)

    return np.float32(np.mean([noise(word) for word in text.split()], axis=0) + 0.4 * noise(text + "!"))


@pytest.mark.parametrize("metric, function", [("cosine", cosine), ("euclidean", euclidean)])
def test_the_vectorised_tests_equal_plain_loops(metric, function):
    def d(a, b):
        return function(vector(a), vector(b))

    asked = []
    results = ln.modifier_tests(lambda texts: asked.extend(texts) or [vector(t) for t in texts], LEXICON, 3, metric)
    assert len(asked) == len(set(asked)) and len(results.phrases) == 3 * (4 + 12 + 24)
    assert 0 < results.phrases.intersectivity.mean() < 1
    for row in results.phrases.itertuples():
        p, words = row.phrase, row.phrase.split()
        assert row.intersectivity == all(d(p, t) <= d(u, v) for t in words for u, v in combinations(words, 2))
        parts = [part for size in range(1, len(words)) for part in combinations(words, size)]
        apart = [d(" ".join(part), " ".join(w for w in words if w not in part)) for part in parts]
        kept = [(d(p, t), x) for t in words for x in apart if metric != "cosine" or max(d(p, t), x) < 1]
        assert row.intersectivity_released == all(near <= far for near, far in kept)
        if len(words) == 2:
            assert row.non_subsectivity == (d(p, words[0]) <= d(p, words[1]))
    outcomes = {}
    for a1, a2 in permutations(LEXICON.adjectives, 2):
        for n1, n2 in combinations(LEXICON.nouns, 2):
            passed = d(f"{a1} {n1}", f"{a1} {n2}") <= d(f"{a2} {n1}", f"{a2} {n2}")
            outcomes.setdefault(f"{LEXICON.adjectives[a1]},{LEXICON.adjectives[a2]}", []).append(passed)
    pairs = {key: rate for key, rate in results.summary()["pairs"].items() if rate is not None}
    assert pairs == pytest.approx({key: np.mean(values) for key, values in outcomes.items()})


def test_glove_gives_the_measured_table(test_data, capsys, tmp_path):
    if not local_copy(SOURCES["adjectives.csv"]):
        pytest.skip("the paper's lexicon is not on this machine: set LATTICE_NB_DATA")
    vectors = str(test_data / "vectors/glove-6b-50d-subset.txt")
    with pytest.raises(SystemExit, match="0"):
        main(["modifiers", "--model", vectors, "--lexicon", "paper", "--json", "--out", str(tmp_path)])
    output = capsys.readouterr()
    found = json.loads(output.out)
    assert found["phrases"] == 44_652 and "'ex-'" in output.err and (tmp_path / "report.html").exists()
    assert list(found["intersectivity"].values()) == [1] * 5
    assert list(found["pairs"].values())[:5] == pytest.approx([0.500, 0.472, 0.576, 0.734, 0.045], abs=0.002)
    assert list(found["non_subsectivity"].values()) == pytest.approx([0.333, 0.069, 0.157, 0.125, 0.750], abs=0.002)


@pytest.mark.parametrize(
    "text, message",
    [
        ("word,type\nred,S-I\nfake,phoney\n", "line 3.*'phoney'"),
        ("red,S-I\nred,A\n", "line 2: 'red' already has"),
        ("red,S-I\nfake,NS-Pr\n", "two nouns"),
        ("red,S-I\n,A\n", "line 2"),
    ],
)
def test_a_malformed_lexicon_is_refused(text, message, tmp_path):
    (tmp_path / "l.csv").write_text(text)
    with pytest.raises(ln.InputError, match=message):
        ln.load_lexicon(tmp_path / "l.csv")


@pytest.mark.parametrize(
    "name, binary, header",
    [("v.txt", False, True), ("v.txt", False, False), ("v.bin", True, True), ("v.txt.gz", False, True)],
)
def test_vector_files_that_gensim_writes(name, binary, header, tmp_path):
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(6)
    vectors.add_vectors(["red", "dog"], [vector("red"), vector("dog")])
    vectors.save_word2vec_format(str(tmp_path / name), binary=binary, write_header=header)
    assert np.allclose(ln.load_encoder(tmp_path / name).embed(["red dog"])[0], vectors.vectors.mean(axis=0))


@pytest.mark.parametrize("name, binary", [("glove-wiki-gigaword-50", False), ("word2vec-google-news-300", True)])
def test_vectors_by_name_load_offline_and_run_no_downloaded_code(name, binary, tmp_path, monkeypatch):
    from gensim import downloader
    from gensim.models import KeyedVectors

    def offline(url):
        raise OSError("no network")

    monkeypatch.setattr(downloader, "BASE_DIR", str(tmp_path))
    monkeypatch.setattr(downloader, "urlopen", offline)
    with pytest.raises(ln.InputError, match="Check the name and the network"):
        ln.load_encoder(name)

    # The folder as gensim's downloader leaves it.
    listing = {"corpora": {}, "models": {name: {"file_name": f"{name}.gz"}}}
    (tmp_path / "information.json").write_text(json.dumps(listing))
    (tmp_path / name).mkdir()
    (tmp_path / name / "__init__.py").write_text("raise RuntimeError('this script must not run')")
    vectors = KeyedVectors(6)
    vectors.add_vectors(["red", "dog"], [vector("red"), vector("dog")])
    vectors.save_word2vec_format(str(tmp_path / name / f"{name}.gz"), binary=binary)
    assert np.allclose(ln.load_encoder(name).embed(["red dog"])[0], vectors.vectors.mean(axis=0))


def test_a_users_text_file_is_not_taken_for_binary_by_its_name(tmp_path):
    (tmp_path / "word2vec-mine.gz").write_bytes(gzip.compress(b"1 2\nred 0.125 0.250\n"))
    assert ln.load_encoder(tmp_path / "word2vec-mine.gz").embed(["red"]).tolist() == [[0.125, 0.25]]


def test_mixed_widths_and_too_many_phrases_are_refused(tmp_path):
    (tmp_path / "v.txt").write_text("2 2\nred 1 2\ndog 1 2 3\n")
    with pytest.raises(ln.InputError, match="line 3.*3 numbers where the width is 2"):
        ln.load_encoder(tmp_path / "v.txt")
    with pytest.raises(ln.LimitError, match="--max-adjectives"):
        ln.modifier_tests(None, max_adjectives=10**9)


def test_the_report_for_two_models_and_spelt_out_types(cli, tmp_path):
    kinds = {
        "red": "Intersective",
        "wild": "intersective",
        "wet": "S-I",
        "fake": "privative",
        "toy": "Privative",
        "ex": "NS-Pr",
    }
    (tmp_path / "l.csv").write_text(
        "".join(f"{word},{kind}\n" for word, kind in (kinds | {"gun": "noun", "duck": "Noun"}).items())
    )
    for name, loud in ("montague", ("fake", "toy", "ex")), ("contrary", ("red", "wild", "wet")):
        lengths = {
            word: 1 if word in ("gun", "duck") else 3 if word in loud else 0.3 for word in [*kinds, "gun", "duck"]
        }
        lines = [" ".join(map(str, [word, *size * axis])) for (word, size), axis in zip(lengths.items(), np.eye(8))]
        (tmp_path / f"{name}.txt").write_text("\n".join(lines))
    cli("modifiers", "--model", "montague.txt", "--model", "contrary.txt", "--lexicon", "l.csv", "--out", "o")
    first, second = (one["verdicts"] for one in json.loads((tmp_path / "o/modifiers.json").read_text())["models"])
    assert "As Montague" in first["non_subsectivity"] and "opposite" in second["non_subsectivity"]
    assert "at its ceiling" in first["intersectivity"] and "averaged" in first["intersectivity"]
    page = (tmp_path / "o/report.html").read_text(encoding="utf-8")
    assert page.index("As Montague") < page.index("A fake gun is not a gun") < page.index("n = 6")
    assert "montague.txt: phrases that go against Montague</h2>\n<p>There are none" in page
    assert page.count("fails: 6 of 6") == 2 and "fake gun</td>" in page
    assert "privative (100%)" in second["non_subsectivity"] and "as predicted" not in first["non_subsectivity"]
    assert "intersective (Montague: no)" in page and "mean_pooling" not in page
    assert (tmp_path / "o/modifiers.pdf").read_bytes().startswith(b"%PDF")
    row = pd.read_csv(tmp_path / "o/phrases.csv").query("phrase == 'fake gun'").iloc[0]
    assert (row.modifiers, row.noun, row.distance_between_words) == ("fake", "gun", 1)
    assert [row.distance_to_adjective, row.distance_to_noun] == pytest.approx(1 - np.array([3, 1]) / 10**0.5, abs=1e-4)


def test_a_verdict_quotes_what_its_table_shows_and_admits_too_few_adjectives():
    words = [(f"{kind.lower()}{i}", kind) for kind in ("S-I", "NS-Pr") for i in range(4)]
    lexicon = pd.DataFrame([*words, ("gun", "noun"), ("duck", "noun"), ("cup", "noun")], columns=["word", "type"])
    results = ln.modifier_tests(lambda texts: [vector(text) for text in texts], lexicon, 1)
    assert f"in {results.by_type['pairs'].rate['S-I,NS-Pr']:.0%} of the comparisons" in results.verdicts["pairs"]
    assert "Too few adjectives to tell" in results.verdicts["pairs"] and "About " in results.verdicts["pairs"]
