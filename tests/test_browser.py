"""The report in headless Chromium, and the widget in a real JupyterLab."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest
from conftest import run_of
from playwright.sync_api import expect, sync_playwright

import lattice_nb as ln
from lattice_nb.files.catalogues import Catalogue, Entry
from lattice_nb.runs.run import with_facts
from lattice_nb.views.figures import rendered
from lattice_nb.views.report import lattice_report

SAMPLE = Path(__file__).parent / "fixtures/run-v1-sample.npz"
LABELS = ["<b>x</b>", "</script>", 'a & "b"', "$5 to $6", "鳥"]
AWKWARD = ln.Context(LABELS, LABELS, np.eye(5))


@pytest.fixture
def page():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("install Chromium, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 1400, "height": 1100})
        browser.close()


@pytest.fixture
def visit(page):
    """Opens a file, and at the end requires that it asked for nothing else and logged no error."""
    trouble = []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
    yield lambda path: page.goto(path.as_uri())
    assert not trouble


def test_search_click_zoom_and_threshold(page, visit, tmp_path):
    run = ln.load_run(SAMPLE)
    visit(ln.write_run(run, tmp_path) / "report.html")
    lattice, panel = run.context().lattice(), page.locator(".lnb-panel")
    expect(page.locator(".lnb-node")).to_have_count(len(lattice))

    page.get_by_label("Search").fill("SHAR")
    expect(page.locator(".lnb-node.found")).to_have_count(sum("shark" in concept.extent for concept in lattice))
    for i, concept in enumerate(lattice):
        page.locator(".lnb-node").nth(i).click()
        expect(panel).to_contain_text(f"Objects{', '.join(concept.extent) or 'none'}")
        expect(panel).to_contain_text(f"More general ({len(lattice.upper_neighbours(i))})")
        expect(panel).to_contain_text(f"More specific ({len(lattice.lower_neighbours(i))})")

    before = page.locator(".lnb-diagram").get_attribute("viewBox")
    page.get_by_label("Zoom in").click()
    assert page.locator(".lnb-diagram").get_attribute("viewBox") != before

    loosest = json.loads(page.locator("#data").text_content())["steps"][0]["threshold"]
    page.get_by_label("Threshold").fill("0")
    assert run.context(threshold=loosest).crosses > run.context().crosses
    expect(page.locator(".lnb-status")).to_contain_text(f"{run.context(threshold=loosest).crosses} crosses")

    page.get_by_role("button", name="Heatmap").click()
    page.locator("canvas").click(position={"x": 178, "y": 158})
    g, m = panel.locator("h3").inner_text().split(" × ")
    expect(panel).to_contain_text(f"{'An' if g == 'eagle' else 'A'} {g} can {m}.")
    shown = float(panel.locator("p", has_text="p(attribute)").first.inner_text().split("= ")[1])
    assert shown == pytest.approx(np.exp(run.tensor.log_prob.sel(object=g, attribute=m).values.flat[0]), rel=0.06)


def test_labels_appear_as_typed_in_the_report(page, visit, tmp_path):
    (tmp_path / "report.html").write_text(lattice_report(AWKWARD.lattice(), LABELS[0]), encoding="utf-8")
    visit(tmp_path / "report.html")
    assert set(LABELS) <= set(page.locator(".lnb-node text").all_text_contents())
    assert page.title() == LABELS[0] and page.locator("b").count() == 0


@pytest.mark.filterwarnings("ignore:No installed font")
def test_labels_appear_as_typed_in_pictures_and_dot(tmp_path):
    for figure in (AWKWARD.lattice().draw().figure(), ln.heatmap(AWKWARD.to_pandas() * 1.0)):
        assert set(LABELS) <= set(ElementTree.fromstring(rendered(figure, "svg")).itertext())
        assert rendered(figure, "pdf").startswith(b"%PDF") and rendered(figure, "png").startswith(b"\x89PNG")
    dot = AWKWARD.lattice().write(tmp_path / "l.dot").read_text(encoding="utf-8")
    assert all(label.replace('"', '\\"') in dot for label in LABELS)


def test_a_dense_table_gives_a_small_report_without_overlaps(page, visit, tmp_path):
    table = np.random.default_rng(0).random((354, 25)) < 0.4
    context = ln.Context([f"object {i}" for i in range(354)], [f"attribute {j}" for j in range(25)], table)
    (tmp_path / "report.html").write_text(lattice_report(context.lattice()), encoding="utf-8")
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
    visit(tmp_path / "report.html")
    expect(page.locator(".lnb-caption")).to_contain_text("of 63,407 concepts")
    boxes = [node.bounding_box() for node in page.locator(".lnb-node").all()]
    for i, a in enumerate(boxes):
        for b in boxes[:i]:
            assert any(a[p] + a[s] <= b[p] or b[p] + b[s] <= a[p] for p, s in [("x", "width"), ("y", "height")])


@pytest.fixture(scope="module")
def animals():
    gold = ln.load_dataset("animals").gold
    table = ln.Context(["=émeu", *gold.objects[1:50]], gold.attributes[:12], gold.incidence[:50, :12])
    return ln.name_groups(run_of(table, np.random.default_rng(0).uniform(0.2, 5, table.shape)), size=8)


def saved(page, button, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename


def test_correct_download_revise_and_find_them_in_the_new_report(page, visit, cli, animals, tmp_path):
    visit(ln.write_run(animals, tmp_path / "my run") / "report.html")
    first, _, third = animals.suggest_cells(3)
    page.locator(".lnb-review").focus()
    for key in "ysnyu":  # yes, skip, no, yes, undo
        page.keyboard.press(key)
    group = next(group for group in ln.taxonomy(animals) if "=émeu" in group.objects)
    page.get_by_label(f"Members of {group.label}", exact=True).click()
    page.locator(".lnb-members").get_by_role("button", name="=émeu").click()
    page.get_by_label("=émeu, flies: yes").click()
    page.get_by_label(f"Name of {group.label}", exact=True).fill('My "own" <b>kind')
    page.keyboard.press("Enter")
    expect(page.locator(".lnb-edits")).to_contain_text("3 answers and 1 name")
    page.reload()
    expect(page.locator(".lnb-edits")).to_contain_text("3 answers and 1 name")
    expect(page.locator(".lnb-edits")).to_contain_text("do not reflect them")

    for name in ("corrections", "names"):
        saved(page, f"Download {name}.csv", tmp_path)
    cli(*shlex.split(page.locator(".lnb-edits code").inner_text())[1:])
    revised = ln.load_run(tmp_path / "my run-revised")
    answers = revised.context().to_pandas().stack()[revised.labelled.ravel()].to_dict()
    assert answers == {first: True, third: False, ("=émeu", "flies"): True}

    visit(tmp_path / "my run-revised/report.html")
    expect(page.locator(".lnb-edits")).to_be_empty()
    assert 'My "own" <b>kind' in page.locator(".lnb-group input").evaluate_all("all => all.map(one => one.value)")
    expect(page.locator("section", has_text="What this revision changed")).to_contain_text("=émeu flies")
    page.get_by_label("Search").fill("emeu")
    page.keyboard.press("Enter")
    expect(page.locator(".lnb-panel")).to_contain_text("Attributesflies")


def test_ordinary_tasks_in_the_explorer(page, visit, animals, tmp_path):
    visit(ln.write_run(animals, tmp_path) / "report.html")
    table, panel, diagram = animals.context(), page.locator(".lnb-panel"), page.locator(".lnb-diagram")
    steps = json.loads(page.locator("#data").text_content())["steps"]
    assert np.ptp(np.diff([step["crosses"] for step in steps])) <= 1, "the slider's steps are even"
    size = "text => text.getScreenCTM().a * parseFloat(getComputedStyle(text).fontSize)"
    assert min(page.locator(f"{kind} text").first.evaluate(size) for kind in (".lnb-node", ".lnb-box")) >= 11

    # Several attributes and Enter; the concept is drawn, and stays through the slider.
    page.get_by_label("Search").fill("swims, eats fish")
    page.keyboard.press("Enter")
    members = f"Objects{', '.join(table.extent(['swims', 'eats fish']))}More"
    expect(panel).to_contain_text(members)
    expect(page.locator(".lnb-node.chosen")).to_have_count(1)
    page.get_by_label("Zoom in").click()
    zoomed = diagram.get_attribute("viewBox").split()[2]
    page.get_by_label("Threshold").fill(str(len(steps) - 1))
    expect(page.locator(".lnb-rules button")).to_have_count(len(steps[-1]["rules"]))
    page.get_by_label("Threshold").fill(str(len(steps) // 2))
    expect(panel).to_contain_text(members)
    assert diagram.get_attribute("viewBox").split()[2] == zoomed
    expect(page.get_by_label("Threshold")).to_be_focused()

    # Every rule is listed, and opens its objects.
    basis = table.implications(1)
    expect(page.locator(".lnb-rules > div:not(:has-text('except'))")).to_have_count(len(basis))
    page.locator(".lnb-rules button").nth(len(basis) - 1).click()
    expect(panel).to_contain_text(f"Objects{', '.join(table.extent(basis[len(basis) - 1].premise))}More")

    diagram.hover()
    top = page.evaluate("scrollY")
    page.mouse.wheel(0, -150)
    for _ in range(50):
        page.wait_for_timeout(0 if page.evaluate("scrollY") < top else 100)
    assert page.evaluate("scrollY") < top and diagram.get_attribute("viewBox").split()[2] == zoomed

    picture = ElementTree.parse(saved(page, "Save this view as SVG", tmp_path)).getroot()
    assert list(picture.itertext()) == diagram.locator("text").all_text_contents()
    assert saved(page, "Save this view as PNG", tmp_path).read_bytes().startswith(b"\x89PNG")

    page.get_by_label("Search").fill(max((group.name for group in ln.taxonomy(animals)), key=len))
    panel.locator("h4:has-text('Groups') + button").click()
    expect(page.locator(".lnb-members")).to_have_count(1)


@pytest.fixture
def lab(tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    folders = {
        f"JUPYTER{name}_DIR": str(tmp_path / name) for name in ("_CONFIG", "_RUNTIME", "LAB_SETTINGS", "LAB_WORKSPACES")
    }
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--IdentityProvider.token=test", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders) as server:
        try:
            for _ in range(240):
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/api"):
                    break
                time.sleep(0.25)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def test_a_correction_in_jupyterlab_comes_back_as_a_context(page, lab, tmp_path):
    cells = [
        f"import lattice_nb as ln\nrun = ln.load_run({str(SAMPLE)!r}).with_options()\n"
        "explorer = ln.explore(run)\nexplorer",
        "changed = (explorer.context.to_pandas() != run.context().to_pandas()).stack()\n"
        "print('changed', *changed.index[changed])\n"
        "print('labelled', explorer.run.labelled.sum() - run.labelled.sum())",
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells], metadata=kernel),
        tmp_path / "w.ipynb",
    )
    page.set_default_timeout(120_000)
    page.goto(f"{lab}/lab/tree/w.ipynb?token=test")
    page.get_by_text("| Idle").wait_for()

    def run_cell(number):
        page.locator(".jp-Cell .cm-content").nth(number).click()
        page.keyboard.press("Control+Enter")

    run_cell(0)
    page.locator(".lnb-node").first.click()
    before = page.locator(".lnb-status").inner_text()
    page.get_by_role("button", name="Heatmap").click()
    page.locator(".lnb canvas").click(position={"x": 178, "y": 158})
    cell = tuple(page.locator(".lnb-panel h3").inner_text().split(" × "))
    page.locator(".lnb-panel button").first.click()
    expect(page.locator(".lnb-status")).not_to_have_text(before, timeout=60_000)
    run_cell(1)
    expect(page.locator(".jp-OutputArea").last).to_contain_text("labelled 1", timeout=60_000)
    expect(page.locator(".jp-OutputArea").last).to_contain_text(str(cell))


def test_a_text_stands_beside_every_question_about_its_object(page, visit, tmp_path):
    table = ln.Context(["lamp", "torch", "ring", "brooch"], ["shines", "is worn"], [[1, 0], [1, 0], [0, 1], [0, 1]])
    texts = {name: f"About the {name}: </script><b>bold</b> & all." for name in table.objects}
    catalogue = Catalogue(tuple(Entry(name, name, text) for name, text in texts.items()))
    visit(ln.write_run(with_facts(run_of(table), catalogue=catalogue), tmp_path) / "report.html")
    review = page.locator(".lnb-review")
    for _ in range(3):
        name = review.locator(".lnb-question").inner_text().split(":")[0].lower()
        expect(review.locator(".lnb-text")).to_have_text(texts[name])
        review.get_by_text("Skip (s)").click()
    page.get_by_label("Members of is worn").click()
    page.locator(".lnb-members").get_by_text("brooch").click()
    expect(page.locator(".lnb-members .lnb-text")).to_have_text(texts["brooch"])
