"""Finishing a sorted list in the report, in a browser, and the edits that must not be lost on the way."""

import random
import shlex

import pandas as pd
import pytest
from browsing import saved, search
from conftest import edits_of, run_of, shape_of
from playwright.sync_api import expect
from scipy.stats import binomtest
from test_categories import COLUMNS, MINI, PATHS, SHOP, paths
from test_drafts import draft, tickets
from test_kinds import KINDS, judge  # noqa: F401
from test_page import choose, group, shape_in

import lattice_nb as ln
from lattice_nb.files.reading import bundled
from lattice_nb.files.rows import Columns, read_objects

pytestmark = pytest.mark.filterwarnings("ignore::lattice_nb.LatticeWarning")


@pytest.fixture(scope="module")
def shop():
    rows = read_objects(bundled("shop.csv"), None, Columns("Title", "SKU", ("Description",)))
    return ln.ask(MINI, rows, categories=[*PATHS.values(), "home > other", "to wear > other"])


@pytest.fixture
def opened(page, visit, shop, tmp_path):
    visit(ln.write_run(shop, tmp_path / "o") / "report.html")
    return page


def members_in(page, folder):
    return pd.read_csv(saved(page, "Download members.csv", folder), keep_default_na=False, dtype=str)


def edits_in(page, folder):
    return pd.read_csv(saved(page, "Download edits", folder), keep_default_na=False).iloc[:, :3].to_numpy().tolist()


def top_counts(page):
    return sum(map(int, page.locator("[role=treeitem][aria-level='1'] > span").all_inner_texts()))


def test_it_opens_on_the_users_file_with_counts_that_add_up(opened, shop, tmp_path):
    assert opened.title() == "shop.csv" and top_counts(opened) == 60
    assert "of 60 rows are in the right group" in (words := opened.locator("main").inner_text()) and "cell" not in words
    downloaded, own = members_in(opened, tmp_path), pd.read_csv(tmp_path / "o/members.csv", keep_default_na=False)
    assert list(downloaded) == [*own.columns[:6], "Description"]
    assert downloaded.astype({"confidence": float}).equals(own[list(downloaded)])


def test_the_review_by_keys(opened, shop, tmp_path):
    doubtful = ln.taxonomy(shop).members().sort_values("confidence", kind="stable")
    first, second, third = doubtful.object[:3]
    opened.locator(".lnb-panel").focus()
    expect(opened.locator(".lnb-queue .lnb-text")).to_have_text(shop.texts[first])
    likeliest = [
        shop.tree.path_of(node)
        for name in shop.scores.loc[first].nlargest(3).index
        for node in shop.tree.called[name.lower()]
    ]
    assert [text.split(" · ")[0] for text in opened.locator(".lnb-choices button").all_inner_texts()] == likeliest
    for key in "2", "Enter", "s", "n", "Control+z":
        opened.keyboard.press(key)
    found = members_in(opened, tmp_path).set_index("object")
    assert found.path[first] == likeliest[1] and found.confidence[[first, second]].tolist() == ["1.000"] * 2
    assert found.confidence[third] != "1.000" and "" not in set(found.path)
    expect(opened.locator(".lnb-standing")).to_contain_text("of 60 rows")


def test_enter_accepts_from_the_start_and_after_a_click_and_a_key_downloads(opened):
    opened.keyboard.press("Enter")
    opened.get_by_role("button", name="No group (n)").click()
    opened.keyboard.press("Enter")
    with opened.expect_download() as download:
        opened.keyboard.press("Control+s")
    assert pd.read_csv(download.value.path()).target.isna().tolist() == [False, True, False]


def test_the_audit_measures_the_accuracy(opened):
    opened.get_by_role("button", name="Audit").click()
    opened.locator(".lnb-panel").focus()
    for key in ["Enter"] * 24 + ["n"] * 6:
        opened.keyboard.press(key)
    low, high = binomtest(24, 30).proportion_ci(method="wilson")
    expect(opened.locator(".lnb-measured")).to_contain_text(f"80% (95% interval {low:.0%} to {high:.0%})")


def test_shift_click_drag_and_search_by_id(opened, tmp_path):
    group(opened, "jewellery").click()
    boxes, names = opened.get_by_role("checkbox"), opened.locator(".lnb-link").all_inner_texts()
    boxes.nth(0).click()
    boxes.nth(2).click(modifiers=["Shift"])
    opened.locator(".lnb-members .lnb-text").first.drag_to(group(opened, "bags"))
    assert sorted(edits_in(opened, tmp_path)) == [["move", name, "bags"] for name in sorted(names[:3])]
    search(opened, "h03")
    expect(opened.locator(".lnb-panel h3")).to_have_text(SHOP.set_index("SKU").Title["H03"])


def test_a_split_waits_for_revise_and_happens_at_once_in_a_widget(opened, shop, cli, tmp_path):
    group(opened, "kitchenware").click()
    opened.get_by_label("Children to draft").fill("2")
    opened.keyboard.press("Enter")
    opened.get_by_label("Name of the group").fill("cooking")
    opened.keyboard.press("Enter")
    expect(group(opened, "cooking")).to_contain_text("a split waits for revise")
    assert edits_in(opened, tmp_path) == [["rename", "kitchenware", "cooking"], ["split", "cooking", "2"]]
    cli(*shlex.split(opened.locator(".lnb-edits code").inner_text())[1:])
    widget = ln.explore(shop)
    for edit in ["rename", "kitchenware", "cooking"], ["split", "cooking", "2"]:
        widget.edits = [*widget.edits, edit]
    assert shape_of(widget.run) == shape_of(ln.load_run("o-revised"))
    assert len(widget.data["taxonomy"]["groups"]) == len(shop.tree.nodes) + 2
    widget.set_state({"edits": [*widget.edits, ["split", "home", ""]]})  # as the page would send it
    assert len(widget.edits) == widget.data["applied"] == 2


def test_a_move_in_a_widget_teaches_at_once(shop):
    widget, moves = ln.explore(shop), [["move", name, "bags"] for name in shop.objects[:3]]
    widget.edits = moves
    assert paths(widget.run).equals(paths(taught := ln.revise(shop, edits=edits_of(*moves))))
    assert (paths(taught) != paths(shop)).sum() > 3
    widget.edits = []
    assert widget.run is shop


@pytest.mark.parametrize("seed", range(4))
def test_revise_makes_the_same_groups_from_random_edits(opened, shop, seed, tmp_path):
    luck = random.Random(seed)
    for step in range(25):
        act = luck.choice(["review", "review", "move", "merge", "parent", "rename", "add", "delete", "undo"])
        if act in ("review", "undo"):
            opened.evaluate("store.select(null)")
            opened.locator(".lnb-panel").press(luck.choice(["1", "2", "n", "s"]) if act == "review" else "Control+z")
            continue
        items = opened.locator("[role=treeitem]:not(.lnb-rest)")
        items.nth(luck.randrange(items.count())).click()
        label = {"move": "Move the ticked to", "merge": "Merge it into", "parent": "Put it under"}.get(act)
        if label and (select := opened.get_by_label(label)).count():
            if act == "move":
                opened.get_by_role("checkbox").first.check()
            select.select_option(index=luck.randrange(select.locator("option").count()))
            select.press("Enter")
        elif act in ("rename", "add"):
            field = opened.get_by_label("Name of the group" if act == "rename" else "New group inside it")
            field.fill(luck.choice(["gifts", "other", "a > b", "g2", "bags", f"=kind {step}"]))
            field.press("Enter")
        elif act == "delete":
            opened.get_by_role("button", name="Delete the group").click()
    edits, shown, settled = saved(opened, "Download edits", tmp_path), shape_in(opened), members_in(opened, tmp_path)
    assert shape_of(ln.revise(shop, edits=edits, spread=False)) == shown
    revised, mine = ln.revise(shop, edits=edits), opened.evaluate("[...store.state.tree.moved]")
    assert {id: one[:2] for id, one in shape_of(revised).items()} == {id: one[:2] for id, one in shown.items()}
    assert mine and ln.taxonomy(revised).members().set_index("object").path[mine].equals(
        settled.set_index("object").path[mine]
    )


def test_an_ambiguous_name_does_not_spoil_the_download(opened, shop, tmp_path):
    group(opened, "bags").click()
    opened.get_by_label("Object to put in it").fill("copper light")
    opened.keyboard.press("Enter")
    expect(opened.get_by_role("status")).to_contain_text("Not done. That could be Copper Light")
    choose(opened, "Merge it into", "other (in to wear)", "Merge")
    revised = ln.revise(shop, edits=saved(opened, "Download edits", tmp_path))
    assert paths(revised)["G01"] == "to wear > other"


def test_edits_outlast_a_rewriting_of_the_folder(opened, shop, cli, tmp_path):
    def add(name):
        opened.get_by_label("New group at the top").fill(name)
        opened.keyboard.press("Enter")

    add("downloaded")
    edits = saved(opened, "Download edits", tmp_path)
    add("kept")
    group(opened, "bags").click()
    choose(opened, "Put it under", "kept", "Put")
    edits_of(("delete", "bags", "")).to_csv("more.csv", index=False)
    cli("revise", "o", "--edits", edits, "--edits", "more.csv", "--out", "o")
    opened.reload()
    assert edits_in(opened, tmp_path) == [["add", "kept", ""]]
    assert "parent" in saved(opened, "Save 1 earlier edit", tmp_path).read_text(encoding="utf-8")
    ln.write_run(ln.ask(MINI, SHOP[:9], categories=["bags", "kept too"], **COLUMNS), "o")
    opened.reload()
    expect(opened.get_by_role("button", name="Save 3 earlier edits")).to_be_visible()


def test_no_tick_click_or_caret_is_lost(opened):
    group(opened, "jewellery").click()
    name = opened.get_by_label("Name of the group")
    name.fill("rings")
    opened.get_by_role("checkbox").first.click(delay=150)
    expect(opened.get_by_role("checkbox").first).to_be_checked()
    name.press("Home")
    name.press_sequentially("ear")
    name.press("Enter")
    name.press_sequentially("-")
    opened.evaluate("store.reload()")  # as another tab would cause
    name.press_sequentially("-")
    expect(name).to_have_value("ear--rings")
    opened.get_by_role("button", name="Back to the review").click()
    opened.get_by_role("button", name="Accept (Enter)").hover()
    for count in 1, 2, 3:
        opened.mouse.down(click_count=count)
        opened.mouse.up(click_count=count)
        opened.wait_for_timeout(200)
    expect(opened.locator(".lnb-edits strong")).to_have_text("6 edits")


def test_back_returns_and_a_damaged_link_opens_the_page(opened, tmp_path):
    for name in "jewellery", "bags":
        group(opened, name).click()
    link = opened.url
    opened.go_back()
    expect(opened.get_by_label("Name of the group")).to_have_value("jewellery")
    opened.go_back()
    expect(opened.locator(".lnb-queue")).to_be_visible()
    for damaged in link[:-9], link[:-1], link.replace("group", "attributes"), link.split("%3A")[0] + "%3A7":
        opened.goto("about:blank")
        opened.goto(damaged)
        expect(opened.locator(".lnb-queue")).to_be_visible()


def test_a_proposed_group_is_one_click(page, visit, tmp_path):
    run = ln.revise(draft(MINI, tickets("parcel", "password", "refund"), groups=3), objects=tickets("recipe"))
    visit(ln.write_run(run, tmp_path) / "report.html")
    page.get_by_role("button", name="Add the group “recipe”").click()
    assert edits_in(page, tmp_path) == [list(edit) for edit in run.tree.proposed]


def test_a_list_of_names_counts_each_once_and_can_leave_one_group(page, visit, judge, tmp_path):  # noqa: F811
    run = ln.revise(ln.ask(None, KINDS), edits=edits_of(("yes", "duck", "fish"), ("rename", "bird", "fowl")))
    visit(ln.write_run(run, tmp_path) / "report.html")
    assert top_counts(page) == len(KINDS) and "and 1 counted elsewhere" in page.get_by_role("tree").inner_text()
    assert f"of {len(KINDS)} rows are in the right group" in page.locator(".verdict").inner_text()
    search(page, "duck")
    assert "bird" not in page.locator(".lnb-editor, .verdict").all_inner_texts()[-1]
    page.get_by_label("Leave fish").click()
    choose(page, "Also put it in", "rodent", "Add")
    revised = ln.revise(run, edits=saved(page, "Download edits", tmp_path))
    assert shape_of(revised) == shape_in(page)
    assert {one.name for one in ln.taxonomy(revised) if "duck" in one.objects} == {"fowl", "mammal", "rodent"}


def test_a_no_about_a_former_parent_leaves_the_present_group(judge):  # noqa: F811
    run = ln.revise(ln.ask(None, KINDS), edits=edits_of(("parent", "rodent", ""), ("no", "rat", "mammal")))
    assert ln.taxonomy(run).members().set_index("object").path["rat"] == "rodent"


def test_a_no_about_a_former_parent_in_the_page(page, visit, tmp_path):
    has = {name: ["furry", "gnaws"] for name in ("rat", "vole")} | {"cat": ["furry"], "dog": ["furry"], "eel": []}
    edits = [
        ("add", "mammals", ""),
        ("define", "mammals", "furry"),
        ("add", "rodents", "mammals"),
        ("define", "rodents", "gnaws"),
    ]
    run = ln.revise(run_of(ln.Context.from_dict(has)), edits=edits_of(*edits))
    visit(ln.write_run(run, tmp_path) / "report.html")
    group(page, "rodents").click()
    choose(page, "Put it under", "the top", "Put")
    search(page, "rat")
    page.get_by_label("rat, furry: no").click()
    assert "rodents" in page.locator(".lnb-panel p").all_inner_texts()[0]
