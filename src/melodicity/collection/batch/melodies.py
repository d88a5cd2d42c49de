"""The trees of melodies and backings, which mirror the tree of inputs."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from melodicity.collection.batch.folder import Folder, explained
from melodicity.collection.batch.journal import Journal
from melodicity.collection.batch.layout import TREES
from melodicity.errors import OutputError

# The files that the summary does not name: of inputs that have gone or failed, below a threshold, or in a
# format that was asked for earlier.
_LEFT_OVER = """
row IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM products JOIN files ON id = products.row
    WHERE products.row = written.row AND products.name = written.name
    AND is_shown AND is_listed AND status = 'ok')"""


def own_trees(folder: Folder, journal: Journal, kinds: frozenset[str], *, force: bool) -> list[str]:
    """The trees that batch writes in this folder. It takes over one with files in it only by `force`."""
    for kind in kinds.intersection(TREES):
        tree = folder.path / TREES[kind]
        if not journal.fact(f"owns {tree.name}"):
            with explained(tree):
                if tree.is_file():
                    raise OutputError(f"{tree}: is a file, where batch needs a folder; move it")
                if not force and (first := next(filter(lambda path: path.is_file(), tree.rglob("*")), None)):
                    advice = "choose another output folder, or add --force to write among them"
                    raise OutputError(f"{tree}: holds files that no batch wrote, such as {first}; {advice}")
            journal.set_fact(f"owns {tree.name}", True)
    return [tree for tree in TREES.values() if journal.fact(f"owns {tree}")]


def mirrored_name(kind: str, place: str, suffix: str, mark: str = "") -> str:
    """`a/tune.mid` gives `melodies/a/tune.mid`, and `a/tune.krn` gives `melodies/a/tune.krn.mid`."""
    if place.lower().endswith(suffix):
        place, suffix = place[: -len(suffix)], place[-len(suffix) :]
    return f"{TREES[kind]}/{place}{mark}{suffix}"


def save(folder: Folder, row: int, kind: str, place: str, data: bytes, suffix: str, earlier: str) -> str:
    """Write a melody or backing in place of the `earlier` one of its format, and give its name."""
    # The last serves where the disk refuses a name, such as one that is too long.
    name = f"{TREES[kind]}/~{row}{suffix}"
    for choice in mirrored_name(kind, place, suffix), mirrored_name(kind, place, suffix, f"~{row}"):
        if choice != earlier and choice.casefold() == earlier.casefold():
            folder.remove(earlier)  # beforehand, since on some disks the two names are one file
        if not folder.is_taken(choice, row):
            with suppress(OutputError):
                folder.write(choice, lambda file: file.write(data), row)
                name = choice
                break
    else:
        folder.write(name, lambda file: file.write(data), row)
    if earlier.casefold() != name.casefold() and PurePosixPath(earlier).suffix.lower() == suffix:
        folder.remove(earlier)
    return name


def left_over(journal: Journal) -> Iterator[tuple[str, int]]:
    """The name and the row of each melody or backing that the summary does not name."""
    return ((file["name"], file["row"]) for file in journal.rows("written", _LEFT_OVER))


def prune(folder: Folder, journal: Journal) -> None:
    """Delete what is left over, and forget the inputs that are not in the summary."""
    for name, _ in left_over(journal):
        folder.remove(name)
    with journal.transaction():
        journal.execute(
            "DELETE FROM files WHERE NOT is_listed AND id NOT IN (SELECT ifnull(row, 0) FROM written)"
        )
        journal.execute("DELETE FROM products WHERE row NOT IN (SELECT id FROM files)")
