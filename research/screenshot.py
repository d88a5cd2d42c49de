"""The pictures of the app and the report in the README and the docs: `python -m research.screenshot`."""

import tempfile
from importlib.resources import files
from pathlib import Path

from playwright.sync_api import Page

import melodicity
from research.app import open_app

IMAGES = Path(__file__).parents[1] / "docs" / "images"
WIDTH = 1320


def save(page: Page, name: str, last: str) -> None:
    """The page from its top to the foot of the element `last`."""
    box = page.locator(last).bounding_box()
    clip = {"x": 0, "y": 0, "width": WIDTH, "height": box["y"] + box["height"] + 4}
    page.screenshot(path=IMAGES / name, clip=clip)
    print(f"{IMAGES / name}: {(IMAGES / name).stat().st_size // 1000} kB")


def main() -> None:
    with open_app(WIDTH, 1700, scale=1.5) as page, tempfile.TemporaryDirectory() as folder:
        page.get_by_text("A string quartet").click()
        page.wait_for_selector("#score .mark")
        page.get_by_label("Part", exact=True).select_option("Viola")
        page.get_by_label("First bar").select_option("9")
        page.get_by_label("Last bar").select_option("16")
        page.mouse.move(0, 0)
        save(page, "app.png", "#score .line >> nth=0")

        path = Path(folder) / "page.html"
        melodicity.report(melodicity.analyze(str(files("melodicity") / "examples" / "song.mid")), path)
        page.goto(path.as_uri())
        page.wait_for_selector("#roll .lyric")
        page.get_by_label("Parallel moves").set_checked(False)
        save(page, "report.png", "#roll .line >> nth=0")


if __name__ == "__main__":
    main()
