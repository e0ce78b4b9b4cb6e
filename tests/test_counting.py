import tracemalloc

import pytest

import lattice_nb as ln
from lattice_nb.fca.context import little_zoo
from lattice_nb.theory.world import World


def test_a_file_streams_in_constant_memory(tmp_path):
    zoo, peaks = little_zoo(), []
    for n in (3_000, 30_000):
        (tmp_path / "corpus.txt").write_text("\n".join(World(zoo).sentences(n)))
        tracemalloc.start()
        learnt = ln.count_pairs(tmp_path / "corpus.txt", zoo.objects, zoo.attributes)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert learnt.counts.to_numpy().sum() == n and learnt.context() == zoo
    assert peaks[1] < 1.5 * peaks[0]


def test_phrases_match_whole_in_any_script():
    learnt = ln.count_pairs(
        ["C++ is fast; C is too.", "鳥は飛ぶ", "fish fish", "fish"],
        ["C++", "C", "鳥", "fish"],
        ["fast", "飛ぶ", "fish"],
    )
    assert learnt.counts.to_numpy().tolist() == [[1, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 2]]
    with pytest.raises(ln.InputError, match="Cannot read absent.txt"):
        ln.count_pairs("absent.txt", ["duck"], ["swim"])
