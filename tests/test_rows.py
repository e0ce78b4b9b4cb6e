"""One row in is one row out, with all of its words, this week and next."""

import csv
import json
from pathlib import Path

import pandas as pd
import pytest
from conftest import SMOL, edits_of
from test_texts import batches, write  # noqa: F401

import lattice_nb as ln
from lattice_nb.files.later import extended
from lattice_nb.files.rows import Columns, read_objects
from lattice_nb.files.texts import plain_text

pytestmark = pytest.mark.filterwarnings("ignore::lattice_nb.LatticeWarning")
SHOP = Columns("Title", "SKU", ("Body",))


@pytest.fixture
def read(tmp_path):
    def reader(text, columns=SHOP, name="rows.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_objects(tmp_path / name, columns=columns)

    return reader


def sheet(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_every_answer_of_a_survey_comes_back_and_is_counted(cli):
    answers = ["Cold food", "Rude staff", "", "Cold food", "N/A", "cold  food", "Too loud", "Cold food"]
    write("survey.csv", [["Day", "Why?"], *enumerate(answers)])
    Path("kinds.txt").write_text("is about food\nis about people\n")
    files = ["--objects", "survey.csv", "--text-column", "Why?", "--attributes", "kinds.txt"]
    cli("ask", *files, "--model", SMOL, "--out", "o")
    members, run = sheet("o/members.csv"), ln.load_run("o")
    assert members.Day.tolist() == list("01234567") and members["Why?"].tolist() == [
        " ".join(answer.split()) for answer in answers
    ]
    assert members.group[[2, 4]].tolist() == ["", ""] and members.path[[0, 3, 5, 7]].nunique() == 1
    assert len(run.scores) == 6 and len(run.scores.drop_duplicates()) == 3
    assert sheet("o/counts.csv")["size"].astype(int).sum() == 8


def test_the_model_reads_neither_ids_nor_a_shared_opening_and_a_repeat_once(smol, batches, tmp_path):  # noqa: F811
    banner = "This form goes to our helpdesk. Never send us a password, a PIN or the number of a card. " * 20
    bodies = ["My zebra is ill.", "My kayak leaks.", "My kayak leaks.", "My piano is flat."]
    rows = [["Ticket", "Body"], *([f"QX77{i}", banner + body] for i, body in enumerate(bodies))]
    objects = read_objects(write(tmp_path / "t.csv", rows), columns=Columns(None, "Ticket", ("Body",)))
    run = ln.ask(smol, objects, ["is about a boat"], cache=False)
    shown = [smol.tokenizer.decode(prompt.ids) for batch in batches for prompt in batch]
    assert [sum(body in text for text in shown) for body in bodies] == [1, 1, 1, 1]
    assert not any("helpdesk" in text or "QX77" in text for text in shown)
    assert list(run.texts.values()) == [banner + body for body in bodies] and "longer" not in str(run.verdict)


@pytest.mark.parametrize(
    "typed, words",
    [
        ("H<sub>2</sub>O at t<b and v>3 m/s", "H2O at t<b and v>3 m/s"),
        ("Ask <ann@example.org> about Q&amp;A", "Ask <ann@example.org> about Q&A"),
        ("A Map<K, V> or Set<I><br/>fails", "A Map<K, V> or Set<I> fails"),
        ("A <style> tag vanishes, and </span> does not", "A <style> tag vanishes, and </span> does not"),
        ('<p class="x">One</p><p>t<b>w</b>o</p>', "One two"),
        ("[box]Oak.\\n\\nOiled [sale][/box]", "[box]Oak. Oiled [sale][/box]"),
        ("Open C:\\new\\notes", "Open C:\\new\\notes"),
    ],
)
def test_tags_go_and_every_word_stays(typed, words):
    assert plain_text(typed) == words


@pytest.mark.parametrize(
    "name, text, texts",
    [
        ("r.tsv", 'Id\tBody\n1\t"New" it said\n2\t"Odd\n3\tA 5" nail\n', ['"New" it said', '"Odd', 'A 5" nail']),
        ("r.jsonl", '{"Id": 1, "Body": "Hot, loud"}\n\n{"Body": "Cold", "Id": 2}\n', ["Hot, loud", "Cold"]),
        ("r.txt", '{"Id": 1, "Body": "Hot"}\n{"Id": 2, "Body": "Cold"}\n', ["Hot", "Cold"]),
        ("r.csv", "Id,Body,Body\n1,Hot,Loud\n2,Cold,\n", ["Body: Hot; Body: Loud", "Body: Cold"]),
        pytest.param("r.csv", f"Id,Body\n1,{'word ' * 40_000}end\n", ["word " * 40_000 + "end"], id="a huge cell"),
    ],
)
def test_records_are_read_whole(read, name, text, texts):
    assert [row.text for row in read(text, Columns(None, "Id", ("Body",)), name).each] == texts


@pytest.mark.parametrize(
    "name, text, columns, message",
    [
        ("r.csv", "SKU,Title,Body\nK1,Cup,Blue\nK2,Rug,Red, round\n", SHOP, "line 3.*'K2'.*quotation marks"),
        ("r.csv", "SKU,Title,Body\n,,Open answer\n1,Cup,a\n2,Rug,b\n", SHOP, "line 2.*'Open answer'"),
        ("r.ris", "TY  - BOOK\nTI  - Tides\nER  - \n", Columns(), "RIS format. Export it as CSV"),
        ("r.txt", "@book{tides,\n title={Tides}\n}\n", Columns(), "BibTeX"),
        ("r.jsonl", '{"id": 1, "text": "Hot"}\n', Columns(), "'id', 'text'.*--text-column"),
        ("r.jsonl", '{"Title": "Cup"}\n{"Title": \n', Columns("Title"), "line 2"),
    ],
)
def test_what_is_ambiguous_is_refused_by_name(read, name, text, columns, message):
    with pytest.raises(ln.InputError, match=message):
        read(text, columns, name)


def test_a_list_keeps_entries_that_look_like_something_else(read):
    entries = ["label", "# 4 screw", "2001", "saw", "saw"]
    assert [row.name for row in read("\n".join(entries), Columns(), "list.txt").each] == entries


def test_a_last_row_with_no_crosses_is_an_object(tmp_path):
    write(tmp_path / "t.csv", [["Work", "sung", "long"], ["Aida", "x", "x"], ["The Rite of the Spring Time", "", ""]])
    assert ln.Context.read(tmp_path / "t.csv").shape == (2, 2)


WEEK = "SKU,Title,Body\n0071,Cup,Blue.\n0072,Rug,Red.\n0073,Pan,Iron.\n5012345678900,Mat,Jute.\n"


def test_next_weeks_file_through_excel(cli):
    Path("one.csv").write_text(WEEK)
    Path("two.csv").write_text("SKU,Title,Body\n74,Jug,Glass.\n5.01235E+12,Mat,Jute.\n72,Big rug,Red.\n71,Cup,Blue.\n")
    Path("kinds.txt").write_text("is soft\nholds water\n")
    columns = ["--objects-column", "Title", "--id-column", "SKU", "--text-column", "Body"]
    cli("ask", "--objects", "one.csv", *columns, "--attributes", "kinds.txt", "--model", SMOL, "--out", "o")
    edits_of(("add", "floor", ""), ("move", "Rug", "floor"), ("move", "Mat", "floor")).to_csv("e.csv", index=False)
    cli("revise", "o", "--edits", "e.csv", "--out", "o")
    assert "gone from the new rows: 'Pan'" in cli("revise", "o", "--objects", "two.csv", "--out", "o").err
    members = sheet("o/members.csv").set_index("id")
    assert members.object.to_dict() == {
        "0071": "Cup",
        "0072": "Big rug",
        "0073": "Pan",
        "5012345678900": "Mat",
        "74": "Jug",
    }
    assert members.object[members.group == "floor"].tolist() == ["Big rug", "Mat"]
    edits_of(("remove", "Pan", "")).to_csv("e.csv", index=False)
    assert "Removed: 'Pan'" in cli("revise", "o", "--edits", "e.csv", "--out", "o").out
    assert "which you removed" in cli("revise", "o", "--objects", "one.csv", "--out", "o").err
    assert "Pan" not in ln.load_run("o").rows and len(sheet("o/members.csv")) == 4


@pytest.mark.parametrize("row", ["71,Mug,Green.", "5.01235E+12,Tray,Tin.", "9.9E+12,Tray,Tin."])
def test_a_mangled_id_that_cannot_be_matched_is_no_new_object(read, row):
    with pytest.raises(ln.InputError, match="changed by a spreadsheet"):
        extended(read(WEEK), read(f"SKU,Title,Body\n{row}\n"))


def test_the_sample_rows(test_data, cli):
    def sample(name, *columns):
        return read_objects(test_data.parent / "inputs/rows" / name, columns=Columns(*columns))

    def texts(name, column):
        return [row.text for row in sample(name, None, None, (column,)).each]

    folder = test_data.parent / "inputs/rows"
    assert [row.blank for row in sample("repeats.csv", None, None, ("Why did you leave?",)).each].count(False) == 6
    typed = [line.split("\t")[1] for line in (folder / "leading_quote.tsv").read_text().splitlines()[1:]]
    assert texts("leading_quote.tsv", "Text") == typed
    with (folder / "brackets.csv").open() as file:
        kept = [row["Text"].replace("&amp;", "&").replace("<br>", " ") for row in csv.DictReader(file)]
    for tag in "sub", "p", "b":
        kept = [text.replace(f"<{tag}>", "").replace(f"</{tag}>", "") for text in kept]
    assert texts("brackets.csv", "Text") == kept
    assert "\\" not in (markup := " ".join(texts("markup.csv", "Description"))) and "[new]" in markup
    records = [json.loads(line)["text"] for line in (folder / "records.jsonl").read_text().splitlines()]
    assert texts("records.jsonl", "text") == records
    assert ["dark mode" in text for text in texts("same_headings.csv", "Comment")] == [True, False]
    assert list(sample("odd_entries.txt")) == (folder / "odd_entries.txt").read_text().splitlines()
    for name, column, message in [
        ("wide_row.csv", "Title", "A2"),
        ("papers.ris", None, "RIS"),
        ("second_header.csv", "Which tool do you use most?", "Free text"),
    ]:
        with pytest.raises(ln.InputError, match=message):
            sample(name, column)
    said = cli("lattice", folder / "pairs_with_rater.csv", status=2).err
    assert "'entered by'" in said and "--layout pairs --header" in said
    assert "crosses: 4" in cli("lattice", folder / "pairs_with_rater.csv", "--layout", "pairs", "--header").out
    assert ln.Context.read(folder / "last_title.csv").incidence.sum(axis=1).tolist() == [2, 1, 0]
    weeks = extended(*(sample(f"week{n}.csv", "Title", "SKU", ("Description",)) for n in (1, 2)))
    assert list(weeks) == ["Heron", "Harbour Large", "Pebble", "Dune", "Drift", "Fleece"]
