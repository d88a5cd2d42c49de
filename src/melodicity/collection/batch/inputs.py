"""Every piece that the user's paths stand for, one at a time, so that memory stays flat.

Paths are plain strings here: pathlib is several times slower, and remembers every name that it has seen.
"""

# ruff: noqa: PTH110, PTH112, PTH113, PTH114, PTH116, PTH118, PTH119, PTH120

import os
import re
import stat
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from melodicity.collection.batch.archives import Member, is_archive, members
from melodicity.collection.batch.layout import Outputs
from melodicity.collection.batch.lists import is_list, listed
from melodicity.collection.batch.music import checksum, format_by_name, read_music_file, tunes_of
from melodicity.errors import InputError
from melodicity.files import StrPath, cause

# What systems and tools leave behind. A leading dot is not enough: ".38 Special" is a band.
_LITTER = re.compile(
    r"\._.*|__MACOSX|\.(DS_Store|AppleDouble|Trash(es|-\d+)?|git|hg|svn|cache|venv|ipynb_checkpoints)"
    r"|\.draft|\.journal\.sqlite.*|~\$.*\.csv|\.~lock\..*#"
)
_BOOKS_REMEMBERED = 100  # a list may pick thousands of tunes from a few books


class Item(NamedTuple):
    """What gets a row: a file, a member of an archive, or one tune of either."""

    path: str
    """As the summary shows it."""
    file: str
    """The absolute path of the file, or of the archive that holds it."""
    member: str = ""
    tune: str = ""
    """Its number in an ABC file of several tunes."""
    position: int = 0
    """Of the member in its archive, from 0."""
    stamp: str = ""
    """Starts with the size, and changes when the contents may have. For members and tunes, the checksum."""
    problem: str = ""
    """Why it cannot be read, if that is plain already."""


class Find(NamedTuple):
    """An item, and how it was come upon."""

    item: Item
    inode: str
    """The same for all names of one file."""
    root: str
    """The absolute path of the argument that led to it."""
    is_link: bool = False
    is_output: bool = False
    """Whether a batch wrote it."""
    is_picked: bool = False
    """Whether it is a tune that was named without the rest of its book."""


class Inputs:
    """Iterates over the pieces in files, folders, archives and lists of paths."""

    def __init__(self, paths: Iterable[StrPath], outputs: Outputs) -> None:
        self._paths = paths
        self._outputs = outputs
        self._walked: set[str] = set()
        self._pieces_in = lru_cache(maxsize=_BOOKS_REMEMBERED)(
            lambda book: {find.item.path: find for find in self._single_file(book, "")}
        )
        self.base = ""
        """The deepest folder that holds all inputs met so far."""
        self.searched: set[str] = set()
        """The absolute paths of the folders and lists among them."""

    def __iter__(self) -> Iterator[Find]:
        for path in map(os.fsdecode, self._paths):
            root = path if "\0" in path else os.path.realpath(path)
            if is_list(path):
                self.searched.add(root)
                for named in listed(path):
                    yield from self._named(named, root)
            else:
                yield from self._named(path, root)

    def _named(self, path: str, root: str) -> Iterator[Find]:
        if "\0" in path:
            yield Find(Item(path, path, problem="not a path; a list has one path on each line"), path, root)
            return
        real = os.path.realpath(path)
        writer = self._outputs.writer_of(real)
        if writer and writer == self._outputs.own_folder:
            problem = "an output of this batch, which cannot be its input too"
            yield Find(Item(path, real, problem=problem), real, root, is_output=True)
        elif os.path.isdir(path):
            self._widen_base(real)
            self.searched.add(real)
            yield from self._tree(path, real, root)
        elif tune := self._picked_tune(path):
            yield tune._replace(root=root, is_picked=True)
        else:
            yield from (find._replace(is_output=bool(writer)) for find in self._single_file(path, root))

    def _single_file(self, path: str, root: str) -> Iterator[Find]:
        file = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        if os.path.exists(file):
            self._widen_base(os.path.dirname(file))
        return _file(path, file, root, is_link=os.path.islink(file))

    def _picked_tune(self, path: str) -> Find | None:
        """What a path such as book.abc#12 names."""
        book, _, number = path.rpartition("#")
        if not number.isdecimal() or os.path.lexists(path) or not os.path.isfile(book):
            return None
        return self._pieces_in(book).get(path)

    def _widen_base(self, folder: str) -> None:
        if os.path.splitdrive(folder)[0] == os.path.splitdrive(self.base or folder)[0]:
            self.base = os.path.commonpath([self.base or folder, folder])

    def _tree(self, top: str, real_top: str, root: str) -> Iterator[Find]:
        """Each folder is entered once, and links are followed last, so that files go by their true names.

        A linked folder keeps the link's name in `folder`, and so its place in the tree of melodies.
        """
        waiting = deque([(top, real_top)])
        while waiting:
            path, folder = waiting.popleft()
            real = os.path.realpath(folder)
            if real in self._walked:
                continue
            self._walked.add(real)
            below: list[tuple[str, str]] = []
            links: list[tuple[str, str]] = []
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if self._is_passed_over(real, entry):
                            continue
                        shown, is_link = os.path.join(path, entry.name), entry.is_symlink()
                        if os.path.isdir(entry.path):
                            (links if is_link else below).append((shown, entry.path))
                        else:
                            yield from _file(shown, entry.path, root, is_link=is_link or folder != real)
            except OSError as error:
                yield Find(Item(path, folder, problem=cause(error)), real, root)
            waiting.extendleft(sorted(below, reverse=True))
            waiting.extend(sorted(links))

    def _is_passed_over(self, folder: str, entry: os.DirEntry[str]) -> bool:
        if _LITTER.fullmatch(entry.name) or self._outputs.is_output(folder, entry.name):
            return True
        return entry.is_symlink() and bool(self._outputs.writer_of(os.path.realpath(entry.path)))


def inode_of(file: str, status: os.stat_result) -> str:
    """Some network disks give every file the number 0."""
    return f"{status.st_dev} {status.st_ino}" if status.st_ino else os.path.realpath(file)


def _file(path: str, file: str, root: str, *, is_link: bool) -> Iterator[Find]:
    try:
        status = os.stat(file)
    except OSError as error:
        yield Find(Item(path, file, problem=cause(error)), file, root)
        return
    items: Iterable[Item]
    if not stat.S_ISREG(status.st_mode):
        items = [Item(path, file, problem="a pipe or device, not a file")]
    elif is_archive(path):
        items = _archive(path, file)
    else:
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        items = _by_tune(Item(path, file, stamp=stamp), partial(read_music_file, file))
    for item in items:
        yield Find(item, inode_of(file, status), root, is_link)


def _archive(path: str, file: str) -> Iterator[Item]:
    try:
        for position, member in enumerate(members(file)):
            if _is_litter(member.name) or _is_second_name(member):
                continue
            name = member.name.removeprefix("./") or "unnamed"
            item = Item(f"{path}/{name}", file, name, position=position)
            if member.link:
                yield item._replace(problem=f"a link to {member.link}; unpack the archive to follow it")
            elif is_archive(name):
                yield item._replace(problem="an archive inside an archive; unpack the outer one")
            else:
                yield from _by_tune(item._replace(stamp=member.checksum()), member.read)
    except InputError as error:
        yield Item(path, file, problem=str(error))


def _is_litter(path_in_archive: str) -> bool:
    return any(map(_LITTER.fullmatch, path_in_archive.split("/")))


def _is_second_name(member: Member) -> bool:
    """Whether it is a link to another member, which has a row already."""
    return bool(member.link) and not member.link.startswith(("/", "../")) and not _is_litter(member.link)


def _by_tune(item: Item, read: Callable[[], bytes]) -> list[Item]:
    """An item for each tune of an ABC book, which is often a .txt file; or else `item` itself."""
    if format_by_name(item.path) not in ("abc", None):
        return [item]
    try:
        tunes = tunes_of(read(), item.path)
    except InputError:
        return [item]  # its row will say why
    return [
        item._replace(path=f"{item.path}#{tune}", tune=tune, stamp=checksum(data))
        for tune, data in tunes.items()
    ] or [item]
