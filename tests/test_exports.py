"""Files as spreadsheets, shops and surveys export them."""

from pathlib import Path
from unittest.mock import patch

import openpyxl
import pandas as pd
import pytest
from conftest import run_of

import lattice_nb as ln
from lattice_nb.files.names import read_list
from lattice_nb.files.rows import Columns, read_objects

READERS = [
    lambda path, name: read_list(path, column=name),
    lambda path, name: [*read_objects(path, None, Columns(name))],
]


def workbook(folder, rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def written(folder, text, name="file.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize("read", READERS)
def test_excels_escapes_and_entities_are_decoded(tmp_path, read):
    rows = [["Tool_x000D_\nname"], ["claw hammer_x000D_\n16 oz"], ["saw_x000D_\n"], ["nuts &amp; bolts"], ["R&D"]]
    assert read(workbook(tmp_path, rows), "Tool name") == ["claw hammer 16 oz", "saw", "nuts & bolts", "R&D"]


@pytest.mark.parametrize("side, key, shown", [("row", 3, ["saw"]), ("column", "B", ["saw", "awl"])])
def test_what_is_hidden_is_counted_and_not_read(tmp_path, side, key, shown):
    rows = [["Tool", "Stock"], ["saw", "none"], ["awl", "some"]]
    path = workbook(tmp_path, rows, lambda sheet: setattr(getattr(sheet, f"{side}_dimensions")[key], "hidden", True))
    with pytest.warns(ln.LatticeWarning, match=f"1 hidden {side}"):
        assert read_list(path, column="Tool") == shown


def test_numbers_are_named_as_excel_shows_them(tmp_path):
    def formatted(sheet):
        for cell, style in zip(sheet["A"][1:], ["00000", "0.0", "0.00", "000\\-00"]):
            cell.number_format = style
        sheet["B2"].number_format = "0.00"

    rows = [["code", "open", "shut"], [712, 1, 0], [2.1, 0, 1], [2.1, 1, 1], [12345, 1, 0]]
    with pytest.warns(ln.LatticeWarning, match="A5 .* format"):
        table = ln.Context.read(workbook(tmp_path, rows, formatted))
    assert table.objects == ("00712", "2.1", "2.10", "12345") and table.crosses == 5


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    "rows, said, found",
    [
        ('Id,Your tool?\n"{""ImportId"":""id""}","{""ImportId"":""QID4""}"\n1,saw', "'Your tool\\?'", ["saw"]),
        ("1,saw\n2,#REF!", "'#REF!'", ["saw", "#REF!"]),
        ("1,saw\n,Total", "'Total'", ["saw", "Total"]),
    ],
)
def test_an_exports_leftovers_are_quoted(tmp_path, read, rows, said, found):
    with pytest.warns(ln.LatticeWarning, match=said):
        assert read(written(tmp_path, f"Key,Q4\n{rows}\n"), "Q4") == found


def test_a_comma_inside_brackets_does_not_split(tmp_path):
    text = 'Cook,What do you use?\nAnn,"Oven, Hob (gas, electric)"\nBo,"Hob (gas, electric), Grill"\nCy,Oven\n'
    with pytest.warns(ln.LatticeWarning):
        table = ln.Context.read(written(tmp_path, text), header=True)
    assert table.attributes == ("Oven", "Hob (gas, electric)", "Grill") and table.crosses == 5


@pytest.mark.parametrize("text", ['"{0}"\n"yes,g0,m0"\n', "{0};\nyes,g0,;m0\nno,g1,;m0\n"])
def test_columns_that_were_not_split_are_called_that(tmp_path, text):
    run = run_of(ln.Context(["g0", "g1"], ["m0"], [[1], [0]]))
    for header in "action,subject,target", "object,attribute,value":
        with pytest.raises(ln.InputError, match="columns were not split"):
            ln.revise(run, edits=written(tmp_path, text.format(header)))


def test_quotes_and_semicolons_are_kept_and_told_apart(tmp_path):
    names = read_list(written(tmp_path, 'Heroes\n"Heroes"\na; b\na\nb\n', "list.txt"))
    assert names == ["Heroes", '"Heroes"', "a; b", "a", "b"]
    table = ln.Context(names, ["one", "two"], [[1, 0], [0, 1], [1, 0], [0, 1], [0, 1]])
    folder = ln.write_run(run_of(table), tmp_path / "o")
    assert set(pd.read_csv(folder / "taxonomy.csv").objects) == {'Heroes; "a; b"', '"""Heroes"""; a; b'}
    assert (
        ln.Context.read(folder / "context.csv") == table
        and pd.read_csv(folder / "members.csv").object.tolist() == names
    )


def test_the_layout_that_a_message_names_works(cli):
    Path("t.csv").write_text(
        "tool,job,why\nsaw,cuts,sharp teeth\nsaw,scores,\nawl,pierces,it has a point\nawl,scores,ask Bo\n"
    )
    assert "--layout pairs" in cli("lattice", "t.csv", status=2).err
    said = cli("lattice", "t.csv", "--layout", "pairs", "--header")
    assert "objects: 2, attributes: 3, crosses: 4" in said.out and "'sharp teeth'" in said.err
    Path("t.csv").write_text("tool,job,so\nsaw,cuts,ja\nsaw,pierces,nein\nawl,pierces,ja\n")
    assert "crosses: 2" in cli("lattice", "t.csv", "--layout", "pairs").out
    Path("t.csv").write_text("tool,job,so\nsaw,cuts,igen\nsaw,pierces,nem\nawl,pierces,igen\n")
    assert "--layout pairs" not in cli("lattice", "t.csv", "--layout", "pairs", status=2).err


@pytest.mark.parametrize("same, objects", [("y", ("duck",)), ("n", ("duck", "Duck"))])
def test_explore_asks_whether_two_spellings_are_one_object(same, objects):
    exploration = ln.Exploration(ln.Context(["duck"], ["flies"], [[1]]))
    with patch("builtins.input", side_effect=["n", "Duck", same, "", "q"]):
        assert exploration.interview().context.objects == objects
