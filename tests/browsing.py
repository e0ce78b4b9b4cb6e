"""Fixtures for the tests that open a report in a browser."""

import os
import shutil

import numpy as np
import pytest
from conftest import run_of
from playwright.sync_api import sync_playwright

import lattice_nb as ln


@pytest.fixture(scope="module")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("install Chromium, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(20_000)
        yield context.new_page()


@pytest.fixture
def visit(page):
    """Opens a file, and at the end requires that it asked for nothing else and logged no error."""
    trouble = []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
    yield lambda path: page.goto(path.as_uri())
    assert not trouble


@pytest.fixture(scope="module")
def animals():
    gold = ln.load_dataset("animals").gold
    table = ln.Context(["=émeu", *gold.objects[1:50]], gold.attributes[:12], gold.incidence[:50, :12])
    return ln.revise(run_of(table, np.random.default_rng(0).uniform(0.2, 5, table.shape)), groups=8)


def saved(page, button, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename


def open_part(page, title):
    page.get_by_role("heading", name=title).click()


def search(page, query):
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")
