"""Files as people save them, and files as we write them."""

import errno
import io
import json
import random
import warnings
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from conftest import run_of

import lattice_nb as ln
from lattice_nb.files import reading

TWIN = ln.Context(["NA", "007", "café"], ["None", "can fly", "null"], [[1, 1, 0], [0, 1, 0], [0, 1, 1]])
TABLES = {
    "cross": "name,None,can fly,null\nNA,X,yes,\n007,0,1.0,no\ncafé,,TRUE,x\n",
    "pairs": "object,attribute\nNA,None\nNA,can fly\n007,can fly\ncafé,can fly\ncafé,null\n",
    "bare pairs": "NA,None\nNA,can fly\n007,can fly\ncafé,can fly\ncafé,null\n",
    "marked pairs": "who,what,true?\nNA,None,1\nNA,can fly,1\n007,None,0\n007,can fly,1\ncafé,can fly,1\ncafé,null,1\n",
    "rows": "NA,None,can fly\n007,can fly\ncafé,can fly,null\n",
}
HABITS = {
    "plain": lambda text: text.encode(),
    "semicolons": lambda text: text.replace(",", ";").encode(),
    "tabs and UTF-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "Windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "title": lambda text: f"My table\n\n{text}".encode(),
    "empty rows and columns": lambda text: ("," + text.replace("\n", ",,\n,,,\n,")).encode(),
    "stray spaces": lambda text: text.replace(",", " , ").replace("n f", "n  f").encode(),
    "repeated line": lambda text: (text + text.splitlines()[-1]).encode(),
    "quoted": lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()).encode(),
}
AWKWARD = [
    "NA",
    "007",
    "1",
    "0",
    "x",
    "X",
    ".",
    "B",
    "=1+1",
    "+1",
    "-",
    "@a",
    "'=a",
    "'",
    '"',
    "a,b",
    "a;b",
    "a\tb",
    "a|b",
]
AWKWARD += ["鳥", "</script>", "object", "sep=;", "TRUE", "1.0", "#", "a  b", "é", "a\\n", "1e5", "2024-01-01"]
pytestmark = pytest.mark.filterwarnings("ignore::lattice_nb.LatticeWarning")


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("layout", TABLES)
def test_a_file_reads_as_its_clean_twin(layout, habit, tmp_path):
    (tmp_path / "t.csv").write_bytes(HABITS[habit](TABLES[layout]))
    if habit == "title" and layout in ("bare pairs", "rows"):  # with no header, it could be an object
        with pytest.raises(ln.InputError, match="'My table' is a title"):
            ln.Context.read(tmp_path / "t.csv")
    else:
        assert ln.Context.read(tmp_path / "t.csv") == TWIN


@pytest.mark.parametrize(
    "value",
    [
        {g: TWIN.intent(g) for g in TWIN.objects},
        {g: {m: m in TWIN.intent(g) for m in TWIN.attributes} for g in TWIN.objects},
        [[g, m] for g in TWIN.objects for m in TWIN.intent(g)],
        [{"attribute": m, "object": g} for g in TWIN.objects for m in TWIN.intent(g)],
    ],
)
def test_json_shapes(value, tmp_path):
    (tmp_path / "t.json").write_text(json.dumps(value))
    assert ln.Context.read(tmp_path / "t.json") == TWIN


def test_a_workbook_with_two_sheets_needs_a_name(tmp_path):
    book = openpyxl.load_workbook(TWIN.write(tmp_path / "t.xlsx"))
    book.create_sheet("notes").append(["remember", "the milk"])
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ln.InputError, match="--sheet"):
        ln.Context.read(tmp_path / "t.xlsx")
    assert ln.Context.read(tmp_path / "t.xlsx", sheet="Sheet") == TWIN


@pytest.mark.parametrize(
    "text, message",
    [
        (",fly,swim\nduck,1,1\nlion,maybe,0\n", "line 3: 'maybe'.*--layout rows"),
        ("name,fly,swim\nduck,0.91,0.2\nlion,0.1,0.35\n", "line 2: '0.91'"),
        ("duck,1,1\nlion,0,0\n", "line 1: a cross table needs a first row"),
        (",fly,fly\nduck,1,1\n", "line 1: column 3 repeats"),
        (",fly\nduck,1\nduck,0\n", "line 3: 'duck' appears again"),
        ("duck,fly,1\nduck,fly,0\n", "line 2.*both true and false"),
        ('duck,"fly\nlion,hunt\n', "line 1.*quotation"),
        ("duck,fly\n,swim\n", "line 2: the first column is empty"),
        ("duck\nlion\n", "only one column"),
        ("attribute,object,note\nNone,NA,ok\ncan fly,NA,ok\ncan fly,007,\n", "further column 'note'"),
        ("None,object,can fly,note\n1,NA,1,ok\n0,007,1,\n", "line 2: 'ok'.*under 'note'"),
    ],
)
def test_an_ambiguous_or_broken_table_names_the_line(text, message, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(ln.InputError, match=message):
        ln.Context.read(tmp_path / "t.csv")


@pytest.mark.parametrize(
    "text",
    [
        "attribute,object\nNone,NA\ncan fly,NA\ncan fly,007\ncan fly,café\nnull,café\n",
        "None,object,can fly,null\n1E+00,NA,1,0\n0,007,１,0\n0,café,1,1\n",
        f"```csv\n{TABLES['cross']}```\n",
    ],
)
def test_moved_columns_and_fences(text, tmp_path):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    assert ln.Context.read(tmp_path / "t.csv") == TWIN


def test_nearly_equal_names_are_pointed_out(tmp_path):
    (tmp_path / "t.csv").write_text("object,attribute\nduck,fly\nDuck,swim\n")
    with pytest.warns(ln.LatticeWarning, match="nearly the same.*'duck', 'Duck'"):
        assert ln.Context.read(tmp_path / "t.csv").shape == (2, 2)


def test_a_guessed_header_is_never_silent(tmp_path):
    (tmp_path / "t.csv").write_text("pizza,topping\nRoma,basil\nNapoli,basil\n")
    with pytest.warns(ln.LatticeWarning, match="line 1.*--header"):
        ln.Context.read(tmp_path / "t.csv")
    with warnings.catch_warnings(action="error"):
        assert ln.Context.read(tmp_path / "t.csv", header=True).shape == (2, 1)


def test_burmeister_cases(test_data):
    folder = test_data.parent / "inputs/cxt"
    for name in ["plain", "bom", "crlf", "named", "comment5", "noblank", "lower_x", "no_final_nl", "trailing_blank"]:
        assert ln.Context.read(folder / f"{name}.cxt") == ln.Context(["a", "b"], ["p", "q"], np.eye(2))
    lattice = ln.Context.read(folder / "overlap.cxt").lattice()
    assert (lattice.context.crosses, len(lattice), len(lattice.edges)) == (2, 4, 4)
    faults = {
        "dup_obj": "7.*repeats",
        "missing_row": "10.*missing",
        "short_row": "10.*1 marks",
        "question": r"10: '\?'",
    }
    for name, message in faults.items():
        with pytest.raises(ln.InputError, match=f"line {message}"):
            ln.Context.read(folder / f"{name}.cxt")


@pytest.mark.parametrize(
    "name, counts",
    [("country-language", (165, 47, 201)), ("animal-habit", (97, 25, 951)), ("disease-sympton", (41, 131, 321))],
)
def test_the_published_tables_read_directly(name, counts, test_data):
    context = ln.Context.read(test_data / f"published/{name}.txt")
    assert (*context.shape, context.crosses) == counts


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".json", ".cxt"])
def test_awkward_labels_round_trip(suffix, tmp_path):
    labels = AWKWARD + [" padded ", "two\nlines"] * (suffix != ".cxt")
    for seed in range(60):
        pick = random.Random(seed)
        objects, attributes = (pick.sample(labels, pick.randint(0, 5)) for _ in range(2))
        context = ln.Context(objects, attributes, [[pick.random() < 0.5 for _ in attributes] for _ in objects])
        assert ln.Context.read(context.write(tmp_path / f"t{suffix}")) == context, (objects, attributes)


def test_formulas_stay_text(tmp_path):
    context = ln.Context(["=1+1", "+a"], ["-b", "@c"], np.eye(2))
    assert context.write(tmp_path / "t.csv").read_text().split() == ["object,'-b,'@c", "'=1+1,1,0", "'+a,0,1"]
    sheet = openpyxl.load_workbook(context.write(tmp_path / "t.xlsx")).active
    assert all(cell.data_type != "f" for row in sheet for cell in row)


def test_limits(tmp_path, monkeypatch):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(reading.MAX_FILE_BYTES + 1)
    (tmp_path / "big.cxt").write_text("B\n\n999999\n999999\n\n")
    (tmp_path / "wide.csv").write_text("".join(f"g{i},m{i}\n" for i in range(8000)))
    for name in ["big.csv", "big.cxt", "wide.csv"]:
        with pytest.raises(ln.LimitError, match="limit"):
            ln.Context.read(tmp_path / name)
    with pytest.raises(ln.LimitError, match="limit of 20,000,000"):
        ln.probe(None, "{object} {attribute}.", map(str, range(10_000)), map(str, range(3_000)))


def test_a_full_disk_keeps_the_old_file(tmp_path, monkeypatch):
    path = TWIN.write(tmp_path / "t.csv")

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(ln.InputError, match="No space left"):
        TWIN.transpose().write(path)
    assert list(tmp_path.iterdir()) == [path] and ln.Context.read(path) == TWIN


def test_the_released_run_format_opens(tmp_path):
    sample = Path(__file__).parent / "fixtures/run-v1-sample.npz"
    run = ln.load_run(sample)
    assert run.objects == ("eagle", "sparrow", "duck", "shark", "penguin", "lion") and run.tensor.log_prob.size == 72
    assert run.context().intent("duck") == ("fly", "swim") and run.scores.loc["sparrow"].idxmax() == "fly"
    assert ln.load_run(run.save(tmp_path / "again.npz")).tensor.identical(run.tensor)

    newer, foreign = io.BytesIO(), io.BytesIO()
    np.savez(newer, header=np.frombuffer(b'{"format": "lattice_nb.run", "version": 5}', np.uint8))
    np.savez(foreign, header=np.array([{"a": 1}], dtype=object))
    for content, message in [
        (newer.getvalue(), "Upgrade"),
        (foreign.getvalue(), "not a saved run"),
        (sample.read_bytes()[:-50], "cut short"),
    ]:
        (tmp_path / "bad.npz").write_bytes(content)
        with pytest.raises(ln.InputError, match=message):
            ln.load_run(tmp_path / "bad.npz")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_short_table_of_symbols_is_not_taken_for_another_encoding(encoding, tmp_path):
    (tmp_path / "t.csv").write_text(",✓,€\nduck,×,×\n鳥,×,\n", encoding=encoding)
    assert ln.Context.read(tmp_path / "t.csv") == ln.Context(["duck", "鳥"], ["✓", "€"], [[1, 1], [1, 0]])


def test_a_file_system_without_locks_is_named(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    with pytest.raises(ln.InputError, match="has no locks"):
        ln.write_run(run_of(ln.Context.from_dict({"duck": ["swims"]})), tmp_path)
