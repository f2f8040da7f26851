"""Runs galsort, and opens its report in headless Chromium. See docs/report.md."""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

DESKTOP, PHONE = (1280, 900), (360, 740)


@pytest.fixture(scope="session")
def galsort():
    program = shutil.which(os.environ.get("GALSORT", "galsort"))
    assert program, "set GALSORT to the program to test"
    program = os.path.abspath(program)

    def run(folder, *arguments):
        done = subprocess.run([program, *arguments], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        last = done.stdout.splitlines()[-1]
        assert last.startswith("Report: ")
        return folder / last.removeprefix("Report: ")

    return run


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert chromium, "put chromium on the PATH, or set CHROMIUM"
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*flags, "--disable-sync"])


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def show(request, browser):
    """Opens a report. The test fails if the page complains, asks for anything, or is wider than the screen."""
    width, height = request.param
    context = browser.new_context(
        viewport={"width": width, "height": height}, offline=True, permissions=["clipboard-read", "clipboard-write"]
    )
    page, faults = context.new_page(), []

    def open_report(path):
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith((path.as_uri(), "data:")) or faults.append(sent.url))
        page.goto(path.as_uri())
        assert faults == []
        return page

    yield open_report
    text, page_width = page.inner_text("body"), page.evaluate("document.documentElement.scrollWidth")
    context.close()
    assert faults == []
    assert page_width <= width
    assert [word for word in ["undefined", "NaN", "[object", "Infinity"] if word in text] == []
