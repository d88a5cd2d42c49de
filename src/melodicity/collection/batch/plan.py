"""What each named file still needs, and which files in the folder that would replace."""

import logging
import sqlite3
from collections.abc import Iterator

from melodicity.collection.batch.folder import Folder
from melodicity.collection.batch.journal import Journal, item_of
from melodicity.collection.batch.labels import Labels
from melodicity.collection.batch.layout import TREES
from melodicity.collection.batch.melodies import mirrored_name
from melodicity.collection.batch.settings import Settings

_log = logging.getLogger("melodicity")


def plan(journal: Journal, folder: Folder | None, settings: Settings, labels: Labels) -> None:
    """Set `wanted` in each named row whose answer or products are missing or out of date."""
    if folder:
        for product in journal.rows("products", f"kind IN {tuple(TREES)} AND name != ''"):
            if not folder.has(product["name"]):
                journal.execute("DELETE FROM products WHERE rowid = ?", [product["id"]])
                journal.execute("DELETE FROM written WHERE key = ?", [product["name"].casefold()])
    outdated = 0
    for row in journal.rows("files", "is_named"):
        recipe = settings.recipe(labels.of(item_of(row)))
        outdated += row["recipe"] not in ("", recipe)
        may_go_better = row["retry_above"] is not None and settings.timeout > row["retry_above"]
        wanted = _stale_products(journal, row, recipe, settings)
        if row["recipe"] == recipe and not may_go_better:
            if row["status"] != "ok":
                continue
            is_sure = settings.is_sure_enough(row["probability"], row["confidence"])
            show(journal, row["id"], settings, is_sure)
            wanted = wanted if is_sure else wanted.difference(TREES)
            if not wanted:
                continue
        journal.update(row["id"], {"wanted": " ".join(wanted)})
    labels.warn_of_unused()
    if outdated:
        _log.info(f"Files to analyse again, for another model, option, label or release: {outdated:,}")


def show(journal: Journal, row: int, settings: Settings, is_sure: bool) -> None:
    """A melody or backing that falls below a threshold leaves the summary, but not the disk."""
    for kind in settings.kinds.intersection(TREES):
        query = "UPDATE products SET is_shown = :sure WHERE (row, kind) = (:row, :kind) AND is_shown != :sure"
        journal.execute(query, {"sure": is_sure, "row": row, "kind": kind})


def _stale_products(journal: Journal, row: sqlite3.Row, recipe: str, settings: Settings) -> frozenset[str]:
    query = "SELECT kind, options FROM products WHERE row = ? AND basis = ?"
    made = dict(journal.execute(query, (row["id"], f"{recipe} {row['checksum']}")).fetchall())
    return frozenset(
        kind for kind in settings.kinds if made.get(kind) != settings.options(kind, row["place"])
    )


def threatened_melodies(journal: Journal, folder: Folder, settings: Settings) -> Iterator[tuple[str, int]]:
    """The name and the row of each melody or backing that the run may replace."""
    for row in journal.pending():
        for kind in () if row["problem"] else TREES.keys() & row["wanted"].split():
            earlier = earlier_name(journal, row["id"], kind)
            for suffix in {settings.suffix, ".mid" if kind == "rest" else settings.suffix}:
                if earlier.lower().endswith(suffix):
                    yield earlier, row["id"]
                name = mirrored_name(kind, row["place"], suffix)
                if name != earlier and not folder.is_taken(name, row["id"]):
                    yield name, row["id"]


def earlier_name(journal: Journal, row: int, kind: str) -> str:
    return journal.value("SELECT name FROM products WHERE (row, kind) = (?, ?)", row, kind) or ""
