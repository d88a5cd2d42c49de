import pytest

import melodicity
from tests.browser import LAPTOP, chromium, visitor


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    with visitor(browser) as visit:
        yield visit


@pytest.fixture
def show(visit, tmp_path):
    """Open an analysis's report."""

    def open_report(analysis, device=LAPTOP):
        melodicity.report(analysis, tmp_path / "page.html")
        page = visit((tmp_path / "page.html").as_uri(), device)
        page.wait_for_selector("body[data-ready]")
        return page

    return open_report
