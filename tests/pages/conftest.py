import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


@pytest.fixture
def visit(home):
    """Open a file in headless Chromium. Any request, dialog or script error fails the test."""
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    trouble = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)

        def open_page(path, fragment="", **options):
            page = browser.new_page(offline=True, **options)
            page.on(
                "request", lambda request: request.url.partition("#")[0] == path.as_uri() or trouble.append(request.url)
            )
            page.on("console", lambda message: trouble.append(message.text))
            page.on("pageerror", trouble.append)
            page.on("dialog", trouble.append)
            page.goto(path.as_uri() + fragment)
            return page

        yield open_page
        browser.close()
    assert trouble == []
