"""Every file that the user's paths stand for, one at a time, so that memory stays flat.

Paths are plain strings here: pathlib is several times slower, and remembers every name that it has seen.
"""

# ruff: noqa: PTH110, PTH112, PTH116, PTH118, PTH119, PTH120

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from melodicity.collection.batch.archives import is_archive, members
from melodicity.collection.batch.lists import is_list, listed
from melodicity.errors import InputError
from melodicity.files import StrPath, cause

# What systems and tools leave behind. A leading dot is not enough: ".38 Special" is a band.
_LITTER = re.compile(
    r"\._.*|__MACOSX|\.(DS_Store|AppleDouble|Trash(es|-\d+)?|git|hg|svn|cache|venv|ipynb_checkpoints)"
    r"|\.draft|\.journal\.sqlite.*"
)


@dataclass(frozen=True)
class Item:
    """A file, or a member of an archive."""

    path: str
    """As the summary shows it."""
    file: str
    """The absolute path of the file, or of the archive that holds it."""
    member: str = ""
    position: int = 0
    """Of the member in its archive, from 0."""
    stamp: str = ""
    """Changes when the contents do."""
    problem: str = ""
    """Why it cannot be read, if that is plain already."""
    link: str = ""
    """The earlier member whose contents it shares."""


class Inputs:
    """Iterates over the items of files, folders, archives and lists of paths."""

    def __init__(self, paths: Iterable[StrPath], is_output: Callable[[str], bool]) -> None:
        self._paths = paths
        self._is_output = is_output
        self.base = ""
        """The deepest folder that holds all inputs met so far; the tree of melodies mirrors it."""

    def __iter__(self) -> Iterator[Item]:
        for path in map(os.fsdecode, self._paths):
            for named in listed(path) if is_list(path) else [path]:
                yield from self._named(named)

    def _named(self, path: str) -> Iterator[Item]:
        if "\0" in path:
            yield Item(path, path, problem="not a path; a list has one path on each line")
        elif os.path.isdir(path):
            self._widen_base(folder := os.path.realpath(path))
            yield from self._folder(path, folder)
        else:
            file = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
            if self._is_output(file):
                yield Item(path, file, problem="an output of this batch, which cannot be its input too")
                return
            if os.path.exists(file):
                self._widen_base(os.path.dirname(file))
            yield from _file(path, file)

    def _widen_base(self, folder: str) -> None:
        if os.path.splitdrive(folder)[0] == os.path.splitdrive(self.base or folder)[0]:
            self.base = os.path.commonpath([self.base or folder, folder])

    def _folder(self, path: str, folder: str, above: tuple[str, ...] = ()) -> Iterator[Item]:
        """A linked folder keeps the link's name in `folder`, and so its place in the tree of melodies."""
        real = os.path.realpath(path)
        if real in above:  # a link back up the tree
            return
        try:
            with os.scandir(path) as entries:
                for entry in entries:
                    if _LITTER.fullmatch(entry.name) or self._is_output(os.path.join(real, entry.name)):
                        continue
                    file = os.path.join(folder, entry.name)
                    if os.path.isdir(file):
                        yield from self._folder(entry.path, file, (*above, real))
                    else:
                        yield from _file(entry.path, file)
        except OSError as error:
            yield Item(path, folder, problem=cause(error))


def _file(path: str, file: str) -> Iterator[Item]:
    try:
        status = os.stat(file)
    except OSError as error:
        yield Item(path, file, problem=cause(error))
        return
    if not stat.S_ISREG(status.st_mode):
        yield Item(path, file, problem="a pipe or device, not a file")
    elif is_archive(path):
        yield from _archive(path, file)
    else:
        yield Item(path, file, stamp=f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")


def _archive(path: str, file: str) -> Iterator[Item]:
    try:
        for position, member in enumerate(members(file)):
            if not any(map(_LITTER.fullmatch, member.name.split("/"))):
                problem = "an archive inside an archive; unpack the outer one" * is_archive(member.name)
                name = member.name.removeprefix("./") or "unnamed"
                yield Item(f"{path}/{name}", file, name, position, member.stamp(), problem, member.link)
    except InputError as error:
        yield Item(path, file, problem=str(error))
