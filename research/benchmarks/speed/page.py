"""How soon the app shows a dropped song and a correction: `python -m research.benchmarks.speed.page [SONGS]`.

The page itself times each, from the event to the frame that shows the result. CPU time is that of the
server, its workers and the browser together.
"""

import base64
import statistics
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from playwright.sync_api import Page

from research.app import open_app
from research.benchmarks.markdown import table
from research.benchmarks.speed.inputs import FORMATS, sample
from research.benchmarks.speed.tables import Section, Target, milliseconds, targets_table

_SONGS = 12
_LIMITS = {"drop": 1000, "correct a part": 200, "correct a note": 200, "undo": 200}  # milliseconds
_IDLE_SECONDS, _IDLE_CPU_SECONDS = 0.3, 0.03

_TIME = """async ([action, name]) => {
  const until = (isDone) => new Promise((done) => {
    const observer = new MutationObserver(() => isDone() && done(observer.disconnect()));
    observer.observe(document.body, { childList: true, subtree: true });
  });
  const [piece, plot] = [app.open, document.querySelector(".plot")];
  const start = performance.now();
  if (action === "drop") {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([music], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    await until(() => app.open !== piece && document.querySelector(".view:not([hidden]) svg"));
  } else {
    const buttons = { "correct a part": ".ranking tr:nth-child(2) button", undo: "#undo" };
    document.querySelector(buttons[action] ?? "#roles [value=bass]").click();
    await until(() => !plot.isConnected);
  }
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return (performance.now() - start) / 1000;
}"""


def _cpu_when_idle() -> float:
    """The CPU seconds of all our child processes, once they have stopped working."""
    before = -1.0
    while True:
        now = 0.0
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                now += sum(process.cpu_times()[:4])
        if now - before < _IDLE_CPU_SECONDS:
            return now
        before = now
        time.sleep(_IDLE_SECONDS)


def _time_song(page: Page, path: Path) -> dict[str, tuple[float, float]]:
    """Seconds on the clock and of CPU for each action."""
    music = base64.b64encode(path.read_bytes()).decode()
    page.evaluate("text => void (window.music = Uint8Array.from(atob(text), (c) => c.charCodeAt(0)))", music)
    costs = {}
    for action in _LIMITS:
        if action == "correct a note":
            page.keyboard.press(".")
        start = _cpu_when_idle()
        costs[action] = page.evaluate(_TIME, [action, path.name]), _cpu_when_idle() - start
    return costs


def measure(folder: Path | None = None, songs: int = _SONGS) -> Section:
    rows, targets = [], []
    with open_app(1440, 790) as page:
        for title, format in (("Lakh songs", "MIDI"), ("MusicXML songs", "MusicXML")):
            costs = [_time_song(page, path) for path in sample(FORMATS[format].by_size(), songs)]
            for action, limit in _LIMITS.items():
                clock, cpu = zip(*(cost[action] for cost in costs), strict=True)
                figures = statistics.median(clock), max(clock), statistics.median(cpu)
                rows.append([f"{title}: {action}", *map(milliseconds, figures)])
                targets.append(Target(f"The app, {title}: {action}", 1000 * figures[0], limit, "ms"))
    return Section(
        f"### The app\n\n{table(['Action', 'Median ms', 'Slowest ms', 'Median CPU ms'], rows)}", targets
    )


if __name__ == "__main__":
    section = measure(songs=int(sys.argv[1]) if sys.argv[1:] else _SONGS)
    print(section.text, targets_table(section.targets), sep="\n\n")
