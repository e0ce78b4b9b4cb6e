"""Tables and lists with margins, odd marks and other tools' formats. Each is read rightly or refused."""

import csv
import json
import os
import random
import warnings
import zipfile

import numpy as np
import openpyxl
import pytest
from conftest import context_of, run_python

import lattice_nb as ln
from lattice_nb.files.names import read_list

RIGHT = ln.Context.from_dict({"duck": ["flies", "swims"], "eagle": ["flies"], "shark": ["swims"]})
OBJECTS, ATTRIBUTES, INTENTS = list(RIGHT.objects), list(RIGHT.attributes), [[0, 1], [0], [1]]
CEX = (
    "<ConceptualSystem><Contexts><Context><Attributes>"
    + "".join(f'<Attribute Identifier="{j + 5}"><Name>{m}</Name></Attribute>' for j, m in enumerate(ATTRIBUTES))
    + "</Attributes><Objects>"
    + "".join(
        f"<Object><Name>{g}</Name><Intent>"
        + "".join(f'<HasAttribute AttributeIdentifier="{j + 5}"/>' for j in row)
        + "</Intent></Object>"
        for g, row in zip(OBJECTS, INTENTS)
    )
    + "</Objects></Context></Contexts></ConceptualSystem>\n"
)
OAL = "".join(f"{g}:{';'.join(RIGHT.intent(g))}\n" for g in OBJECTS)
SLF = "\n".join(
    ["[Lattice]", "3", "2", "[Objects]", *OBJECTS, "[Attributes]", *ATTRIBUTES, "[relation]", "1 1\n1 0\n0 1\n"]
)
TOOL_JSON = [
    {"objects": OBJECTS, "properties": ATTRIBUTES, "context": INTENTS},
    {"attributes": ATTRIBUTES, "adjacency-list": [{"object": g, "attributes": RIGHT.intent(g)} for g in OBJECTS]},
    {"objects": OBJECTS, "attributes": ATTRIBUTES, "incidence": [[g, m] for g in OBJECTS for m in RIGHT.intent(g)]},
    [{"ObjNames": OBJECTS, "Params": {"AttrNames": ATTRIBUTES}}, {"Data": [{"Inds": row} for row in INTENTS]}],
]
pytestmark = pytest.mark.filterwarnings("ignore::lattice_nb.LatticeWarning")


@pytest.fixture
def read(tmp_path):
    def reader(text, name="t.csv", encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return ln.Context.read(tmp_path / name, **options)

    return reader


@pytest.mark.parametrize(
    "text, said",
    [
        (",beast,flies,swims/4,duck,1,1/5,eagle,1,0/9,shark,0,1", None),
        ("Unnamed: 0,ID,beast,flies,swims/0,A7,duck,x,x/1,A8,eagle,x,/2,B1,shark,,x", None),
        (",animal,trait/0,duck,flies/1,duck,swims/2,eagle,flies/3,shark,swims", None),
        ("flies,swims,beast/1,1,duck/1,0,eagle/0,1,shark", None),
        ("flies,swims/duck,T,T/eagle,T,F/shark,F,T", None),
        ("beast,flies,swims/duck,+,+/eagle,+,-/shark,-,+", None),
        ("beast,flies,swims/duck,oui,oui/eagle,oui,non/shark,non,oui", None),
        ("animal,traits/duck,flies|swims/eagle,flies/shark,swims", "were split"),
    ],
)
def test_the_names_and_the_marks_are_found(text, said, read):
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert read(text.replace("/", "\n")) == RIGHT
    assert any(said in str(one.message) for one in caught) if said else not caught


@pytest.mark.parametrize(
    "text, message",
    [
        ("Tier,fliegt,schwimmt/Ente,jo,jo/Adler,jo,/Hai,,jo", "'jo'.*--layout"),
        ("Tier,fliegt/Ente,jo/Adler,jo/Hai,nö", "'jo'"),
        ("beast,flies,swims/duck,x,x/eagle,x,/shark,,x//From my notes", "From my notes"),
        ("beast,flies,swims/duck,x,x/eagle,x,/shark,,x/Source: Smith, and others", "Source: Smith"),
        ("beast,flies,swims,Summe/duck,x,x,2/eagle,x,,1/shark,,x,1/Yhteensä,2,2,4", "Summe"),
        ("animal,trait,source/duck,flies,a/duck,swims,b/eagle,flies,a/shark,swims,b", "source"),
        ("beast,flies,swims/duck,✓,✓/eagle,✓,×/shark,×,✓", "'✓' and '×'"),
        ("Tier,fliegt,schwimmt,taucht/Ente,1,1,ok/Adler,1,0,/Hai,0,1,ok", "'ok'"),
        ("beast,flies,swims/duck,14,30/eagle,20,11", "'14'.*--scale"),
        ("beast,flies/duck,0.8/eagle,0.9", "'0.8'.*--scale"),
        ("beast,cap,smell/m1,flat,none/m2,bell,/m3,none,almond", "'flat'.*--scale"),
        ("beast,class,flies/duck,bird,1/eagle,bird,1/shark,fish,0", "'bird'"),
        ("beast,flies,swims/duck,✓,✓/eagle,✓,x/shark,x,✓", "'✓' and 'x'"),
        ("animal,traits/duck,flies; swims/lion,hunts/ant,digs", "'flies; swims'.*--layout pairs"),
    ],
)
def test_what_has_no_evidence_is_refused_with_its_cell(text, message, read):
    with pytest.raises(ln.InputError, match=message):
        read(text.replace("/", "\n"))


def test_the_sample_tables(test_data):
    folder = test_data.parent / "inputs/tables"
    refused = dict.fromkeys(["counts", "degrees", "many_valued"], "--scale") | {"formulas": "save it again"}
    refused |= {"totals": "'Total'", "footnote": "footnote", "pairs_source": "further column"}
    for file in folder.iterdir():
        if file.stem in refused:
            with pytest.raises(ln.InputError, match=refused[file.stem]):
                ln.Context.read(file)
        elif file.stem == "checkbox":
            assert (ln.Context.read(file).shape, ln.Context.read(file).crosses) == ((4, 3), 7)
        elif file.stem == "zero_padded":
            assert ln.Context.read(file).objects == ("02138", "00501", "10001")
        elif file.stem in ("marks_german", "fimi"):
            assert np.array_equal(ln.Context.read(file).incidence, RIGHT.incidence)
        else:
            assert ln.Context.read(file) == RIGHT, file.name
    scaled = ln.Context.read(folder / "many_valued.csv", scale=True)
    assert (len(scaled.attributes), scaled.crosses) == (6, 9) and {"smell = none", "ring = none"} < set(
        scaled.attributes
    )


MARKS = [("1", "0"), ("x", ""), ("TRUE", "FALSE"), ("+", "-"), ("ja", "nein"), ("✓", ""), ("1.0", "0.0"), ("Y", "N")]
MARKS += [("ok", ""), ("igen", "nem"), ("*", ""), ("2", "1"), ("0.8", "0.1"), ("o", "x"), ("okay", "-"), ("✓", "✗")]
NAMES = ["duck", "killer whale", "Ørn", "lion", "ant", "sea-horse", "cow", "newt"]
TRAITS = ["flies", "lays eggs", "größer", "wild", "has fins"]


def random_table(pick):
    """A context, and rows that spell it with random marks and margins, and whether nothing in them is in doubt."""
    objects, attributes = pick.sample(NAMES, pick.randint(3, 8)), pick.sample(TRAITS, pick.randint(1, 5))
    truth = ln.Context(objects, attributes, [[pick.random() < 0.5 for _ in attributes] for _ in objects])
    yes, no = pick.choice(MARKS)
    rows = [[g, *(yes if cell else no for cell in row)] for g, row in zip(objects, truth.incidence)]
    rows.insert(0, [pick.choice(["", "animal", "Tier", "name", "object"]), *attributes])
    if pick.random() < 0.3:
        rows = [[*row, total] for row, total in zip(rows, ["Total", *truth.incidence.sum(axis=1)])]
    if pick.random() < 0.3:
        rows.append(["Total", *truth.incidence.sum(axis=0), truth.crosses][: len(rows[0])])
    if rows[0][0] and pick.random() < 0.4:
        start = pick.choice([0, 1, 100])
        rows = [[pick.choice(["", "id", "No."]), *rows[0]], *([start + i, *row] for i, row in enumerate(rows[1:]))]
    title, foot = pick.choice([[], [["My zoo"], []]]), pick.choice([[], [["* seen once"]], [[], ["From a guide"]]])
    margins = bool(foot) or "Total" in (rows[0][-1], *rows[-1])
    return truth, title + rows + foot, (yes, no) in MARKS[:8] and not margins


def test_a_random_table_reads_back_right_or_is_refused(tmp_path):
    file, right, tried = tmp_path / "t.csv", 0, 0
    for seed in range(int(os.environ.get("TABLES", 3000))):
        truth, rows, plain = random_table(pick := random.Random(seed))
        if not 0 < truth.crosses < truth.incidence.size:
            continue  # one mark alone does not say which it is
        with file.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out, delimiter=pick.choice(",;\t")).writerows(rows)
        tried += plain
        try:
            assert ln.Context.read(file) == truth, (seed, rows)
            right += plain
        except ln.InputError:
            pass
    assert right > 0.97 * tried


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "name, text", [("t.cex", CEX), ("t.oal", OAL), ("t.slf", SLF), *(("t.json", json.dumps(v)) for v in TOOL_JSON)]
)
def test_other_tools(name, text, encoding, read):
    assert read(text.replace("\n", "\r\n"), name, encoding) == RIGHT


def test_fimi_and_entities(read):
    assert read("10 2\n\n2 \n", "t.dat") == ln.Context(["0", "1", "2"], ["2", "10"], [[1, 1], [0, 0], [1, 0]])
    with pytest.raises(ln.InputError, match="never expanded"):
        read('<!DOCTYPE x [<!ENTITY d "duck">]>' + CEX.replace("duck", "&d;"), "t.cex")
    with pytest.raises(ln.InputError, match="'9', which it does not list"):
        read(CEX.replace('AttributeIdentifier="6"', 'AttributeIdentifier="9"'), "t.cex")


def test_scaling_chooses_by_column(read):
    scaled = read("id;beast;legs;home;wild\n1;duck;2;pond;yes\n2;ant;6,5;;no\n3;fish;NA;sea;no\n", scale=True)
    assert [scaled.intent(g) for g in scaled.objects] == [
        ("legs ≥ 2", "home = pond", "wild"),
        ("legs ≥ 2", "legs ≥ 6.5"),
        ("home = sea",),
    ]


def test_workbooks_as_they_look(tmp_path):
    book = openpyxl.Workbook()
    for row in [["My zoo"], ["beast", "flies", "swims"], ["duck", "x"], ["eagle", "x"], ["shark", None, "x"]]:
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.active.merge_cells("B3:C3")
    book.save(tmp_path / "t.xlsx")
    assert ln.Context.read(tmp_path / "t.xlsx") == RIGHT

    book.active["B5"] = '=IF(1=2,"x","")'
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ln.InputError, match="B5.*save it again"):
        ln.Context.read(tmp_path / "t.xlsx")
    with zipfile.ZipFile(tmp_path / "t.xlsx") as old, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as new:
        for name in old.namelist():  # as Excel stores a formula whose value is empty text
            new.writestr(name, old.read(name).replace(b'<c r="B5"', b'<c r="B5" t="str"'))
    assert ln.Context.read(tmp_path / "saved.xlsx") == RIGHT


def test_what_we_write_suits_excel_and_graphviz(tmp_path):
    context = ln.Context(["=é"], ["-b"], [[1]])
    assert context.write(tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert openpyxl.load_workbook(context.write(tmp_path / "t.xlsx")).active["A2"].value == "=é"
    dot = context_of(np.ones((9000, 1))).lattice().write(tmp_path / "t.dot").read_bytes()
    assert len(dot) < 16_384 and b"9,000 in all" in dot


@pytest.mark.parametrize(
    "text", ["- duck\n- eagle\n- shark", "• duck\n•\teagle\n* [x] shark", "1) duck\n2) eagle\n10) shark"]
)
def test_lists(text, tmp_path):
    (tmp_path / "l.txt").write_text(text, encoding="utf-16")
    with warnings.catch_warnings(action="error"):
        assert read_list(tmp_path / "l.txt") == OBJECTS


@pytest.mark.parametrize(
    "name, text, said",
    [
        ("l.txt", "# Birds\n- duck\n- eagle\n\nFish:\n- shark", "'# Birds', 'Fish:'"),
        ("l.txt", "My animals\n1. duck\n2. eagle\n3. shark", "'My animals'"),
        ("l.csv", "Shop item\n1. FC Köln\nAjax\n", "'Shop item'.*--objects-column"),
    ],
)
def test_what_may_be_a_heading_is_quoted_and_never_dropped(name, text, said, tmp_path):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(ln.InputError, match=said):
        read_list(tmp_path / name)


def test_a_doubtful_first_entry_is_kept_and_named(tmp_path):
    (tmp_path / "l.txt").write_text("Shop item\n1. FC Köln\nAjax\n", encoding="utf-8")
    with pytest.warns(ln.LatticeWarning, match="'Shop item'.*--objects-column"):
        assert read_list(tmp_path / "l.txt") == ["Shop item", "1. FC Köln", "Ajax"]


def test_the_command_says_how_it_read_and_refuses_idle_options(cli, tmp_path):
    assert "as a cross table, with the names under 'object': 6 objects" in cli("lattice", "zoo.csv").err
    RIGHT.write("t.cxt")
    model = ["--pattern", "A {object} {attribute}.", "--out", "o"]
    for arguments in [
        ["lattice", "t.cxt", "--layout", "rows"],
        ["lattice", "zoo.csv", "--sheet", "one"],
        ["lattice", "zoo.csv", "--max-implications", 3],
        ["probe", "--dataset", "animals", "--header", *model],
        ["probe", "--gold", "zoo.csv", "--raw", "--encoder", "any", *model],
        ["ask", "--gold", "zoo.csv", "--sheet", "one", *model],
        ["modifiers", "--model", "t.txt", "--layer", 2],
        ["compare", "a", "b", "--groups", 3],
    ]:
        assert "no effect" in cli(*arguments, status=2).err


def test_empty_rows_of_a_label_sheet_are_not_labels(cli, tmp_path):
    (tmp_path / "l.csv").write_text(
        ",fly,hunt,swim\neagle,x,x,\nsparrow,,,\nduck,x,,x\nshark,,,\npenguin,0,0,0\nlion,,,\n"
    )
    arguments = ["--model", "distilbert/distilbert-base-uncased", "--pattern", "A {object} can {attribute}."]
    assert (
        "'sparrow', 'shark', 'lion'"
        in cli("probe", "--gold", "zoo.csv", "--labels", "l.csv", "--out", "o", *arguments).err
    )
    assert ln.load_run("o").labelled.all(axis=1).tolist() == [True, False] * 3


def test_printing_survives_a_narrow_encoding(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    file = ln.Context.from_dict({"a": ["鳥", "b"], "c": ["b"], "d": []}).write(tmp_path / "t.csv")
    script = "import sys; from lattice_nb.cli import main; main(['lattice', sys.argv[1], '--implications'])"
    assert "\\u9ce5" in run_python(script, file)


def test_kernels_compile_where_nothing_can_be_cached():
    script = "from numba.core import caching; caching.CacheImpl._locator_classes = []\n"
    script += "from lattice_nb.fca.context import little_zoo; print(len(little_zoo().lattice()))"
    assert run_python(script).strip() == "8"
