"""Chromium, for the tests of the report and the app."""

import shutil
from contextlib import contextmanager

import pytest

LAPTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}
_PATIENCE_MILLISECONDS = 60_000

# Keeps the MIDI pitch of each tone that is started, and taps what goes to the loudspeakers.
EAVESDROP = """() => {
  Object.assign(window, { heard: [], tap: null });
  const { start } = OscillatorNode.prototype;
  OscillatorNode.prototype.start = function (...when) {
    if (this.type === "custom") heard.push(Math.round(69 + 12 * Math.log2(this.frequency.value / 440)));
    start.apply(this, when);
  };
  const { connect } = AudioNode.prototype;
  AudioNode.prototype.connect = function (target) {
    if (target === this.context.destination) connect.call(this, (tap = new AnalyserNode(this.context)));
    return connect.call(this, target);
  };
  window.peak = () => {
    const samples = new Float32Array(2048);
    tap.getFloatTimeDomainData(samples);
    return Math.max(...samples);
  };
}"""


@contextmanager
def chromium():
    """For a fixture of a module's scope: Playwright's event loop must not outlive the tests that use it."""
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def visitor(browser):
    """Gives a function that opens an address.

    The test fails if the page logs an error, opens a dialog or asks for anything from elsewhere.
    """
    contexts, trouble = [], []

    def log(message):
        if message.type == "error" and "the server responded with a status of 4" not in message.text:
            trouble.append(message.text)

    def visit(address, device=LAPTOP):
        contexts.append(browser.new_context(**device))
        page, own = contexts[-1].new_page(), (address.partition("#")[0], "data:", "blob:")
        page.set_default_timeout(_PATIENCE_MILLISECONDS)
        page.on("console", log)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(own) or trouble.append(request.url))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert trouble == []


def box_of(page, selector):
    """Left, top, right and bottom, in the window."""
    box = page.locator(selector).first.bounding_box()
    return box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]


def is_in_reach(page, selector):
    """Whether the middle of an element is in the window, with nothing on top of it."""
    on_top = """element => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }"""
    return page.locator(selector).first.evaluate(on_top)


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)
