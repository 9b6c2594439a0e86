"""A Chromium page for tests: `from tests.browser import page as page`."""

import os
import shutil

import pytest


@pytest.fixture
def page(request):
    """A fresh tab. One browser serves each test module."""
    if not hasattr(request.module, "chromium"):
        _launch(request.module, request.node.getparent(pytest.Module))
    context = request.module.chromium.new_context()
    yield context.new_page()
    context.close()


def _launch(module, node):
    """Not a second fixture, which every test module would then have to import as well."""
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _unavailable("playwright is not installed")
    playwright = sync_playwright().start()
    candidates = ("chromium", "chromium-browser", playwright.chromium.executable_path)
    path = next(filter(None, map(shutil.which, candidates)), None)
    if not path:
        playwright.stop()
        _unavailable("there is no Chromium; `playwright install chromium` fetches one")
    node.addfinalizer(playwright.stop)
    module.chromium = playwright.chromium.launch(executable_path=path)
    node.addfinalizer(lambda: vars(module).pop("chromium").close())


def _unavailable(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)
