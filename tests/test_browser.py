"""The lattice and the heat map in headless Chromium, and the widget in a real JupyterLab."""

import json
import os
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
from browsing import open_part, saved, search
from conftest import edits_of, run_of
from matplotlib.image import imread
from playwright.sync_api import expect

import lattice_nb as ln
from lattice_nb.views.boxes import rendered
from lattice_nb.views.report import lattice_report

SAMPLE = Path(__file__).parent / "fixtures/run-v1-sample.npz"
LABELS = ["<b>x</b>", "</script>", 'a & "b"', "$5 to $6", "鳥"]
AWKWARD = ln.Context(LABELS, LABELS, np.eye(5))


def test_search_click_zoom_and_threshold(page, visit, tmp_path):
    run = ln.load_run(SAMPLE)
    visit(ln.write_run(run, tmp_path) / "report.html")
    open_part(page, "The concept lattice")
    lattice, panel = run.context().lattice(), page.locator(".lnb-details")
    expect(page.locator(".lnb-node")).to_have_count(len(lattice))

    page.get_by_label("Search").fill("SHAR")
    expect(page.locator(".lnb-node.found")).to_have_count(sum("shark" in concept.extent for concept in lattice))
    for i, concept in enumerate(lattice):
        page.locator(".lnb-node").nth(i).click()
        if not concept.extent:
            expect(panel).to_contain_text("No object fits")
            continue
        expect(panel).to_contain_text(f"Objects{', '.join(concept.extent)}")
        expect(panel).to_contain_text(f"More general ({len(lattice.upper_neighbours(i))})")
        expect(panel).to_contain_text(
            f"More specific ({sum(bool(lower.extent) for lower in lattice.lower_neighbours(i))})"
        )

    before = page.locator(".lnb-diagram").get_attribute("viewBox")
    page.get_by_label("Zoom in").click()
    assert page.locator(".lnb-diagram").get_attribute("viewBox") != before

    loosest = json.loads(page.locator("#data").text_content())["steps"][0]["threshold"]
    page.get_by_label("Threshold").fill("0")
    assert run.context(threshold=loosest).crosses > run.context().crosses
    expect(page.locator(".lnb-status")).to_contain_text(f"{run.context(threshold=loosest).crosses} true cells")

    page.get_by_role("button", name="Heat map", exact=True).click()
    page.locator("canvas").click(position={"x": 178, "y": 158})
    g, m = panel.locator("h3").inner_text().split(" × ")
    expect(panel).to_contain_text(f"{'An' if g == 'eagle' else 'A'} {g} can {m}.")
    shown = float(panel.locator("p", has_text="p(attribute)").first.inner_text().split("= ")[1])
    assert shown == pytest.approx(np.exp(run.tensor.log_prob.sel(object=g, attribute=m).values.flat[0]), rel=0.06)


def test_labels_appear_as_typed_in_the_report(page, visit, tmp_path):
    (tmp_path / "report.html").write_text(lattice_report(AWKWARD.lattice(), LABELS[0]), encoding="utf-8")
    visit(tmp_path / "report.html")
    expect(page.locator(".lnb-node").first).to_be_visible()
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


def test_ordinary_tasks_in_the_explorer(page, visit, animals, tmp_path):
    visit(ln.write_run(animals, tmp_path) / "report.html")
    table, panel, diagram = animals.context(), page.locator(".lnb-details"), page.locator(".lnb-diagram")
    open_part(page, "The concept lattice")
    open_part(page, "Implications")
    steps = json.loads(page.locator("#data").text_content())["steps"]
    assert np.ptp(np.diff([step["crosses"] for step in steps])) <= 1, "the slider's steps are even"
    expect(page.locator(".lnb-node").first).to_be_visible()
    for svg, kind in (diagram, ".lnb-node"), (page.get_by_label("The tree as a diagram"), ".lnb-box"):
        frame, boxes = svg.bounding_box(), [node.bounding_box() for node in page.locator(kind).all()]
        assert all(frame["x"] <= b["x"] and b["x"] + b["width"] <= frame["x"] + frame["width"] for b in boxes), "whole"

    # Several attributes and Enter; the concept is drawn, and stays through the slider.
    page.get_by_label("Search").fill("swims, eats fish")
    page.keyboard.press("Enter")
    members = f"Objects{', '.join(table.extent(['swims', 'eats fish']))}More"
    expect(panel).to_contain_text(members)
    expect(page.locator(".lnb-node.chosen")).to_have_count(1)
    page.get_by_label("Zoom in").click()
    zoomed = diagram.get_attribute("viewBox").split()[2]
    page.get_by_label("Threshold").fill(str(len(steps) - 1))
    expect(page.locator(".lnb-rules summary")).to_have_count(len(steps[-1]["rules"]))
    page.get_by_label("Threshold").fill(str(len(steps) // 2))
    expect(panel).to_contain_text(members)
    assert diagram.get_attribute("viewBox").split()[2] == zoomed
    expect(page.get_by_label("Threshold")).to_be_focused()

    # Every rule is listed, and opens its objects.
    basis = table.implications(1)
    expect(page.locator(".lnb-rules > details:not(:has-text('except'))")).to_have_count(len(basis))
    rule = page.locator(".lnb-rules details").nth(len(basis) - 1)
    rule.locator("summary").evaluate("line => line.scrollIntoView({block: 'center'})")
    rule.locator("summary").click()
    expect(rule.locator("p")).to_have_text(", ".join(table.extent(basis[len(basis) - 1].premise)))
    expect(rule.locator("p")).to_be_in_viewport()

    diagram.hover()
    top = page.evaluate("scrollY")
    page.mouse.wheel(0, -150)
    for _ in range(50):
        page.wait_for_timeout(0 if page.evaluate("scrollY") < top else 100)
    assert page.evaluate("scrollY") < top and diagram.get_attribute("viewBox").split()[2] == zoomed

    picture = ElementTree.parse(saved(page, "Save the lattice as SVG", tmp_path)).getroot()
    assert list(picture.itertext()) == diagram.locator("text").all_text_contents()
    assert saved(page, "Save the lattice as PNG", tmp_path).read_bytes().startswith(b"\x89PNG")

    group = next(group for group in ln.taxonomy(animals) if not group.lacks)
    page.get_by_role("treeitem", name=f"{group.name} {len(group.objects)}", exact=True).click()
    assert set(panel.locator(".lnb-long").first.inner_text().split(", ")) == set(group.objects)
    expect(page.locator(".lnb-node.chosen")).to_have_count(1)


def test_at_each_threshold_every_view_has_the_same_objects(page, visit, animals, tmp_path):
    visit(ln.write_run(animals, tmp_path) / "report.html")
    for part in "The concept lattice", "Implications":
        open_part(page, part)
    steps, seen = json.loads(page.locator("#data").text_content())["steps"], set()
    search(page, "eats fish, eats fish")
    for step in 0, len(steps) // 2, len(steps) - 1:
        page.get_by_label("Threshold").fill(str(step))
        table = animals.context(threshold=steps[step]["threshold"])
        seen.add(members := table.extent("eats fish"))
        expect(page.locator(".lnb-panel .lnb-link")).to_have_text(list(members))
        expect(page.locator(".lnb-details .lnb-long")).to_have_text(", ".join(members))
        assert page.evaluate("store.state.table.extent(store.state.selection.asked).length") == len(members)
        expect(page.locator(".lnb-node.chosen")).to_contain_text(f"{len(members)} object")
        basis = table.implications(1)
        rules = page.locator(".lnb-rules > details:not(:has-text('except')) p")
        assert rules.all_text_contents() == [", ".join(table.extent(rule.premise)) for rule in basis]
    assert len(seen) == 3 and "not the run's own" in page.locator(".lnb-status").inner_text()
    search(page, members[0])
    expect(page.locator(".lnb-cells [aria-pressed=true]:text-is('Yes')")).to_have_count(len(table.intent(members[0])))


def test_a_selection_is_the_same_objects_in_both_panels(page, visit, tmp_path):
    has = {"ham": ["salt and pepper", "pink"], "egg": ["salt and pepper"], "rose": ["pink"], "fig": ["salt"]}
    run = ln.revise(run_of(ln.Context.from_dict(has)), edits=edits_of(("add", "mine", ""), ("move", "ham", "mine")))
    visit(ln.write_run(run, tmp_path) / "report.html")
    open_part(page, "The concept lattice")
    for query, names in ("mine, pink", "ham"), ("salt and pepper and pink", "ham"):
        search(page, query)
        expect(page.locator(".lnb-panel .lnb-link")).to_have_text(names.split())
        expect(page.locator(".lnb-details .lnb-long").first).to_have_text(", ".join(names.split()))
    page.locator(".lnb-details button", has_text="− pink").click()
    page.locator(".lnb-node").first.click()
    expect(page.locator(".lnb-panel h3")).to_have_text("All objects")


def test_the_heat_map_is_opaque_frames_earlier_answers_and_heeds_an_earlier_search(page, visit, animals, tmp_path):
    visit(ln.write_run(animals, tmp_path) / "report.html")
    last = animals.objects[json.loads(page.locator("#data").text_content())["order"][0][-1]]
    run = ln.revise(animals, animals.context().to_pandas().loc[[last]].astype(float))
    visit(ln.write_run(run, tmp_path) / "report.html")
    page.get_by_role("searchbox").fill(last)
    open_part(page, "The concept lattice")
    page.get_by_role("button", name="Heat map", exact=True).click()
    page.wait_for_timeout(300)
    picture = (255 * imread(saved(page, "Save the heat map", tmp_path))).round()
    assert picture.shape[0] > 2 * 17 * len(run.objects) and picture[20, 20].tolist() == [0, 34, 78, 255], "whole; a key"
    pixels = picture[300:].reshape(-1, 4)
    colours = set(map(tuple, pixels.astype(int).tolist()))
    assert (pixels[:, 3] == 255).all() and (0, 158, 115, 255) in colours
    assert page.locator(".lnb-heat").evaluate("map => map.scrollTop") > 0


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
        "print('labelled', explorer.run.labelled.sum() - run.labelled.sum())\n"
        "print(*(group.name for group in ln.taxonomy(explorer.run)))",
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells], metadata=kernel),
        tmp_path / "w.ipynb",
    )
    page.set_default_timeout(120_000)
    page.set_viewport_size({"width": 1400, "height": 1100})
    page.goto(f"{lab}/lab/tree/w.ipynb?token=test")
    page.get_by_text("| Idle").wait_for()

    def run_cell(number):
        page.locator(".jp-Cell .cm-content").nth(number).click()
        page.keyboard.press("Control+Enter")

    run_cell(0)
    page.get_by_role("treeitem").first.click()
    page.get_by_label("Name of the group").fill("my own")
    page.locator(".lnb-members .lnb-link").last.click()
    answer = page.locator(".lnb-cells [aria-pressed=false]").first
    cell = tuple(answer.get_attribute("aria-label").split(":")[0].split(", "))
    answer.click()
    expect(page.get_by_role("treeitem", name="my own")).to_be_visible()
    run_cell(1)
    expect(page.locator(".jp-OutputArea").last).to_contain_text("labelled 1", timeout=60_000)
    expect(page.locator(".jp-OutputArea").last).to_contain_text(str(cell))
    expect(page.locator(".jp-OutputArea").last).to_contain_text("my own")
