"""Editing the tree in the report, in a browser."""

import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsing import open_part, saved, search
from conftest import edits_of, run_of, shape_of
from playwright.sync_api import expect
from test_editing import random_edit, seeded_run

import lattice_nb as ln
from lattice_nb.files.rows import Rows
from lattice_nb.views.report import run_report

pytestmark = pytest.mark.filterwarnings("ignore::lattice_nb.LatticeWarning")
SPEAKERS = {"Switzerland": ["French", "German"], "Belgium": ["French", "German"], "Mali": ["French"]}
SPEAKERS |= {"Togo": ["French"], "Austria": ["German"], "Peru": ["Spanish"], "Chile": ["Spanish"], "ladybird": []}
SHAPE = (
    """() => [...store.state.tree.groups.values()].map(g => [g.id, g.name, g.parent, store.state.members.get(g.id)])"""
)


def shape_in(page):
    return {id: (name, parent, set(members)) for id, name, parent, members in page.evaluate(SHAPE)}


def group(page, name):
    return page.get_by_role("treeitem").filter(has_text=name).first


def choose(page, label, option, verb):
    page.get_by_label(label).select_option(label=option)
    page.get_by_role("button", name=verb, exact=True).click()


@pytest.fixture(scope="module")
def countries(tmp_path_factory):
    run = ln.revise(run_of(ln.Context.from_dict(SPEAKERS)), edits=edits_of(("add", "birds", "")))
    rows = Rows(tuple(replace(row, text=f"About {row.name}: </script><b>bold</b> & all.") for row in run.rows.each))
    return ln.write_run(replace(run, rows=rows), tmp_path_factory.mktemp("countries")) / "report.html"


def test_every_action_by_mouse_and_then_the_command_as_pasted(page, visit, cli, animals, tmp_path):
    visit(ln.write_run(animals, tmp_path / "my $run's") / "report.html")
    first, second, third, fourth = (one.name for one in ln.taxonomy(animals)[:4])
    page.get_by_label("New group at the top").fill('My "own" <b>kind')
    page.get_by_role("button", name="Add group").click()
    for name, act in [
        (first, lambda: choose(page, "Put it under", 'My "own" <b>kind', "Put")),
        (second, lambda: choose(page, "Merge it into", third, "Merge")),
        (fourth, lambda: page.get_by_role("button", name="Delete the group").click()),
    ]:
        page.locator(f"[role=treeitem]:text-is('{name}')").click()
        act()
    group(page, "own").click()
    page.get_by_label("Object to put in it").fill("=dodo")
    page.get_by_role("button", name="Add object").click()
    for box in page.get_by_role("checkbox").all()[:2]:
        box.check()
    choose(page, "Move the ticked to", "no group", "Move")
    expect(page.get_by_label("The tree as a diagram")).to_contain_text('My "own" <b>kind')
    asked, _, later = animals.suggest_cells(3)
    page.locator(".lnb-review").focus()
    for key in "ysnyu":  # yes, skip, no, yes, undo
        page.keyboard.press(key)
    page.reload()
    expect(page.locator(".lnb-edits strong")).to_have_text("9 edits")

    saved(page, "Download edits", tmp_path)
    assert "spread" not in (command := page.locator(".lnb-edits code").inner_text())
    cli(*shlex.split(command)[1:], "--no-spread")
    revised = ln.load_run(tmp_path / "my $run's-revised")
    assert revised.context().to_pandas().stack()[revised.labelled.ravel()].to_dict() == {asked: True, later: False}
    assert shape_of(revised) == shape_in(page) and len(shape_of(revised)) == 7
    visit(tmp_path / "my $run's-revised/report.html")
    expect(page.locator(".lnb-edits strong")).to_have_text("0 edits")
    assert shape_of(revised) == shape_in(page) and page.locator("b").count() == 0


def test_a_table_from_a_file_takes_edits_twice_over(page, visit, cli, tmp_path):
    cli("lattice", "zoo.csv", "--groups", 3, "--out", "o")
    for folder, name in ("o", "first"), ("o-revised", "second"):
        visit(tmp_path / folder / "report.html")
        page.get_by_label("New group at the top").fill(name)
        page.keyboard.press("Enter")
        saved(page, "Download edits", tmp_path)
        cli(*shlex.split(page.locator(".lnb-edits code").inner_text())[1:])
    assert pd.read_csv("o-revised-2/taxonomy.csv").name.tolist()[3:] == ["first", "second"]


@pytest.mark.parametrize("seed", range(8))
def test_the_page_and_revise_agree_on_random_edits(page, visit, seed, tmp_path):
    random, start = np.random.default_rng(seed), seeded_run(seed)
    start = ln.revise(start, edits=edits_of(("define", "g2", "m0, not: m4"), ("merge", "g3", "g1")))
    (tmp_path / "report.html").write_text(run_report(start), encoding="utf-8")
    visit(tmp_path / "report.html")
    run, accepted = start, []
    for step in range(60):
        edit = random_edit(run, random, step) if step % 3 else ("no", *start.suggest_cells(60)[step])
        if edit[0] == "define":  # which the page does not offer
            edit = "yes", str(random.choice(start.objects)), str(random.choice(start.attributes))
        if step % 10 == 5 and run.tree.nodes:
            edit = ["yes", "no"][step % 4 // 2], str(random.choice(start.objects)), str(random.choice([*run.tree.node]))
        taken = page.evaluate("([action, subject, target]) => store.edit({action, subject, target})", list(edit))
        if taken:
            accepted.append(edit)
            run = ln.revise(start, edits=edits_of(*accepted), spread=False)
            assert shape_in(page) == shape_of(run), edit
        else:
            with pytest.raises(ln.InputError):
                ln.revise(start, edits=edits_of(*accepted, edit))
    assert shape_of(ln.revise(start, edits=saved(page, "Download edits", tmp_path), spread=False)) == shape_in(page)


def test_a_name_typed_just_before_a_click_is_kept_and_so_is_the_click(page, visit, countries, tmp_path):
    visit(countries)
    group(page, "Spanish").click()
    page.get_by_label("Name of the group").fill("Hispanic")
    assert "Hispanic" in saved(page, "Download edits", tmp_path).read_text(encoding="utf-8")
    page.get_by_label("Name of the group").fill("Latin")
    page.get_by_role("button", name="Delete the group").click(delay=200)
    assert pd.read_csv(saved(page, "Download edits", tmp_path)).action.tolist() == ["rename", "rename", "delete"]


def test_two_tabs_add_to_one_list(page, visit, countries):
    visit(countries)
    (other := page.context.new_page()).goto(countries.as_uri())
    for tab, name in (page, "one"), (other, "two"), (page, "three"):
        tab.get_by_label("New group at the top").fill(name)
        tab.keyboard.press("Enter")
        for each in page, other:
            expect(group(each, name)).to_be_visible()
    expect(other.locator(".lnb-edits strong")).to_have_text("3 edits")


def test_undo_says_what_it_undid_and_a_double_click_answers_once(page, visit, countries):
    visit(countries)
    total, status, question = (page.locator(kind) for kind in (".lnb-edits strong", "[role=status]", ".lnb-question"))
    page.get_by_role("button", name="True (y)").dblclick()
    expect(total).to_have_text("1 edit")
    second = question.inner_text()
    expect(page.locator(".lnb-review .lnb-text")).to_contain_text(": </script><b>bold</b> & all.")
    page.get_by_role("button", name="Skip (s)").click()
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(status).to_contain_text("Undone: you had skipped")
    expect(question).to_have_text(second)
    expect(total).to_have_text("1 edit")
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(total).to_have_text("0 edits")
    page.get_by_role("button", name="Redo").click()
    expect(status).to_contain_text("Redone: you answered yes")
    page.get_by_text("The same questions as a list").click()
    expect(page.locator(".lnb-questions li")).to_have_count(24)
    expect(page.locator(".lnb-questions [aria-pressed=true]")).to_have_count(1)


@pytest.mark.parametrize(
    "typed, key, said", [("", "Enter", "needs a name"), ("GERMAN", "Tab", "taken"), ("x", "Escape", "")]
)
def test_a_name_that_is_not_saved_does_not_stay_on_screen(page, visit, countries, typed, key, said):
    visit(countries)
    group(page, "Spanish").click()
    page.get_by_label("Name of the group").fill(typed)
    page.keyboard.press(key)
    expect(page.get_by_label("Name of the group")).to_have_value("Spanish")
    expect(page.get_by_role("status")).to_contain_text(said)
    expect(page.locator(".lnb-edits strong")).to_have_text("0 edits")


def test_search_finds_what_was_meant(page, visit, countries):
    visit(countries)
    panel = page.locator(".lnb-panel")
    search(page, "German and French")
    expect(panel.locator(".lnb-link")).to_have_text(["Switzerland", "Belgium"])
    search(page, "bird")
    expect(page.get_by_label("Name of the group")).to_have_value("birds")
    search(page, "Switzerland, French")
    expect(panel.locator("h3")).to_have_text("Switzerland")
    expect(panel.locator(".lnb-asked [aria-pressed=true]")).to_have_attribute("aria-label", "Switzerland, French: yes")
    open_part(page, "The concept lattice")
    search(page, "German, Spanish")
    for part in panel, page.locator(".lnb-details"):
        expect(part).to_contain_text("No object fits.")
    expect(page.locator(".lnb-node.chosen")).to_have_count(0)


def test_the_keyboard_is_enough_and_a_selection_outlasts_a_reload(page, visit, countries):
    visit(countries)
    for part in ".verdict", "[type=search]", "[role=treeitem] >> nth=0":
        expect(page.locator(part)).to_be_in_viewport()
    page.keyboard.press("Tab")
    expect(page.get_by_role("searchbox")).to_be_focused()
    for key in "Tab", "ArrowDown", "Enter":
        page.keyboard.press(key)
    expect(page.locator(".lnb-panel")).to_be_focused()
    for key in "Tab", "Tab", "Control+a", "Q", "Enter", "Tab", "ArrowDown", "Enter":  # rename, then merge
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("You merged “Q” into “French”")
    page.reload()
    expect(page.get_by_label("Name of the group")).to_have_value("French")
    page.get_by_label("Name of the group").press("Escape")
    expect(page.get_by_label("Name of the group")).to_have_count(0)


def test_members_come_most_typical_first_and_a_suggested_name_can_be_accepted(page, visit, tmp_path):
    run = ln.load_run(Path(__file__).parent / "fixtures/run-v2-ask.npz")
    tree = ln.taxonomy(run).tree
    largest = ln.taxonomy(run)[0]
    from lattice_nb.groups.tree import with_nodes

    run = replace(run, tree=with_nodes(tree, replace(tree.node[largest.id], name="critters", named_by="model")))
    visit(ln.write_run(run, tmp_path) / "report.html")
    group(page, "critters").click()
    sure = [int(text.split("%")[0]) for text in page.locator(".lnb-members .lnb-note").all_inner_texts()]
    assert sure == sorted(sure, reverse=True) and len(sure) == len(largest.objects)
    page.get_by_role("button", name="Least sure first").click()
    expect(page.locator(".lnb-members .lnb-note").first).to_contain_text(f"{min(sure)}%")
    page.get_by_role("button", name="Accept this name").click()
    revised = ln.revise(run, edits=saved(page, "Download edits", tmp_path))
    assert (ln.taxonomy(revised)[0].name, ln.taxonomy(revised)[0].named_by) == ("critters", "user")


def test_a_phone_keeps_most_of_its_screen(page, visit, countries):
    page.set_viewport_size({"width": 375, "height": 667})
    visit(countries)
    page.get_by_role("button", name="True (y)").click()
    group(page, "French").click()
    assert page.locator(".lnb-edits").bounding_box()["height"] < 0.15 * 667
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_axe_finds_nothing_serious(page, visit, countries):
    if not (axe := Path(__file__).parent.parent / "node_modules/axe-core/axe.min.js").exists():
        pytest.skip("run make page, which installs axe-core")
    visit(countries)
    for title in "The concept lattice", "Implications":
        open_part(page, title)
    page.get_by_text("The same questions as a list").click()
    page.evaluate(axe.read_text(encoding="utf-8"))
    for query in "French", "Mali", "French, German":
        search(page, query)
        violations = page.evaluate("axe.run()")["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")] == []


def test_the_round_trip_in_firefox(cli, animals, tmp_path):
    """Playwright drives only its own build of Firefox, so this one test uses Selenium."""
    firefox, gecko = shutil.which("firefox") or shutil.which("firefox-esr"), shutil.which("geckodriver")
    if not (firefox and gecko):
        pytest.skip("install Firefox, geckodriver and selenium")
    webdriver = pytest.importorskip("selenium.webdriver")
    from selenium.webdriver.support.ui import WebDriverWait

    options = webdriver.FirefoxOptions()
    options.binary_location = firefox
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    with webdriver.Firefox(options, webdriver.FirefoxService(gecko)) as driver:
        driver.get((ln.write_run(animals, tmp_path / "run") / "report.html").as_uri())
        driver.find_element("css selector", "[role=treeitem]").click()
        name = driver.find_element("css selector", "[aria-label='Name of the group']")
        name.send_keys(webdriver.Keys.CONTROL, "a")
        name.send_keys("my own", webdriver.Keys.ENTER)
        driver.find_element("css selector", ".lnb-review").send_keys("y")
        driver.refresh()
        driver.find_element("xpath", "//button[starts-with(., 'Download edits')]").click()
        WebDriverWait(driver, 20).until(lambda _: any(file.stat().st_size for file in tmp_path.glob("edits-*.csv")))
        cli(*shlex.split(driver.find_element("css selector", ".lnb-edits code").text)[1:])
    revised = ln.load_run(tmp_path / "run-revised")
    assert "my own" in [one.name for one in ln.taxonomy(revised)] and revised.labelled.sum() == 1


def test_the_command_keeps_the_server_of_a_windows_share(page, countries):
    script = countries.read_text(encoding="utf-8")
    command = script[script.index("function command(") : script.index("function editsBar(")]
    said = page.evaluate(
        f"location => {{ {command}; return command({{data: {{verdict: 'x'}}}}, 'e.csv'); }}",
        {"protocol": "file:", "host": "server", "pathname": "/share/my%20run/report.html"},
    )
    assert said.startswith('lattice-nb revise "//server/share/my run" --edits')
