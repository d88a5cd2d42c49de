"""What the page can ask of the user's pieces. Methods return what is sent back as JSON."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, TypeVar

from melodicity.errors import InputError, MelodicityError, UsageError
from melodicity.outputs.report.engraving import LAYOUTS
from melodicity.web import downloads, jobs
from melodicity.web.store import Record, Step, Store, id_of
from melodicity.web.workers import Workers

Result = TypeVar("Result")
Json = dict[str, Any]

_MOST_CACHED_BYTES = 256 * 2**20  # of analyses: some thousand songs, or a few symphonies
_ENGRAVING_SECONDS = 900  # only a backstop, since verovio has a limit of its own
_PIECES_AT_ONCE = 2  # in a download, which leaves workers for the page


class Library:
    def __init__(self, store: Store, workers: Workers) -> None:
        self._store, self._workers = store, workers
        self._analyses: OrderedDict[str, bytes] = OrderedDict()
        self._caching = threading.Lock()
        self._changing: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def listing(self) -> Json:
        return {
            "pieces": [
                {
                    "id": piece,
                    "name": record.name,
                    "verdict": record.verdict,
                    "corrections": len(record.corrections),
                }
                for piece, record in self._store.records().items()
            ]
        }

    def add(self, music: bytes, name: str) -> Json:
        """A file that cannot be analysed is not kept. A book's tunes are analysed when they are opened."""
        if tunes := self._workers.run(name, jobs.pieces_in, music, name):
            return {"added": [self._store.add(*tune) for tune in reversed(tunes)][::-1]}
        verdict = self._analyse(id_of(music), music, name)[1]
        with self._changing[id_of(music)]:
            return {"added": [self._store.add(music, name, verdict)]}

    def remove(self, piece: str) -> Json:
        self._store.remove(piece)
        return {}

    def view(self, piece: str) -> Json:
        with self._changing[piece]:
            record = self._store.record(piece)
            return self._shown(piece, record, jobs.view) | {"name": record.name}

    def engraving(self, piece: str, layout: str) -> Json:
        if layout not in LAYOUTS:
            raise UsageError(f"unknown layout; choose from {', '.join(LAYOUTS)}")
        return self.run(piece, jobs.engraving, layout, timeout=_ENGRAVING_SECONDS)

    def correct(self, piece: str, sent: Step) -> Json:
        return self._add_step(piece, self.run(piece, jobs.checked_step, sent))

    def move_in_history(self, piece: str, by: int) -> Json:
        """Undo with -1, redo with 1, or with 0 only give the answer as it stands."""
        with self._changing[piece]:
            record = self._store.record(piece)
            done, message = min(max(record.done + by, 0), len(record.steps)), ""
            if done != record.done:
                message = "Undone: " * (by < 0) + record.steps[min(done, record.done)]["description"]
            return self._shown(piece, replace(record, done=done), jobs.answer) | {"message": message}

    def apply_labels(self, labels: bytes, file_name: str, open_piece: str | None) -> Json:
        """Pieces are found by name. Labels for just one may be for the open piece under another name."""
        try:
            names = self._workers.run(file_name, jobs.labelled_names, labels)
        except InputError as error:
            raise InputError(_about(file_name, error)) from error
        records, corrected, problems, missing = self._store.records(), [], [], []
        for which, name in enumerate(names):
            found = [piece for piece, record in records.items() if record.name.casefold() == name.casefold()]
            if open_piece in records and (open_piece in found or (len(names) == 1 and not found)):
                found = [open_piece]
            if not found:
                missing.append(name or "its music")
            elif len(found) > 1:
                problems.append(f"{file_name}: several pieces are called {name}; open the right one first")
            else:
                try:
                    self._add_step(found[0], self.run(found[0], jobs.label_step, labels, which, file_name))
                    corrected.append(records[found[0]].name)
                except MelodicityError as error:
                    problems.append(_about(file_name, error))
        if missing:
            listed = ", ".join(missing[:3]) + f" and {len(missing) - 3} more" * (len(missing) > 3)
            problems.append(f"{file_name}: open {listed} first, and then these labels again")
        return {"corrected": corrected, "problems": problems}

    def download(self, order: downloads.Order) -> tuple[str, bytes, list[str]]:
        """The name and content of a file or a zip, and remarks. A piece that fails costs only its files."""
        names = [self._store.record(piece).name for piece in order.pieces]

        def files_of(piece: str) -> tuple[downloads.Files, list[str]]:
            try:
                return self.run(piece, downloads.files_of, order, timeout=_ENGRAVING_SECONDS)
            except MelodicityError as error:
                if len(names) == 1:
                    raise
                return {}, [str(error)]

        with ThreadPoolExecutor(_PIECES_AT_ONCE) as threads:
            files, remarks = zip(*threads.map(files_of, order.pieces), strict=True)
        all_remarks = [remark for its in remarks for remark in its]
        if not any(files):
            raise UsageError("; ".join(all_remarks[:3]) or "There are no corrections yet.")
        if order.is_one_file:
            ((name, content),) = files[0].items()
            return name, content, all_remarks
        stem = downloads.stem_of(names[0]) if len(names) == 1 else "melodicity"
        return f"{stem}.zip", downloads.zipped(list(zip(names, files, strict=True)), all_remarks), all_remarks

    def run(
        self, piece: str, job: Callable[..., Result], *arguments: Any, timeout: float | None = None
    ) -> Result:
        """`job(piece, *arguments)` in a worker, on the piece as it is stored."""
        record = self._store.record(piece)
        return self._workers.run(record.name, job, self._for_job(piece, record), *arguments, timeout=timeout)

    def _add_step(self, piece: str, step: Step) -> Json:
        with self._changing[piece]:
            record = self._store.record(piece)
            record = replace(record, steps=[*record.steps[: record.done], step], done=record.done + 1)
            return self._shown(piece, record, jobs.answer) | {"message": step["description"]}

    def _shown(self, piece: str, record: Record, job: Callable[[jobs.Piece], Json]) -> Json:
        """The job's result with the history. The record is saved only once it has given an answer."""
        stored = self._store.record(piece)
        result = self._workers.run(record.name, job, self._for_job(piece, record))
        if (record := replace(record, verdict=result["verdict"])) != stored:
            self._store.save(piece, record)
        descriptions = ["", *(step["description"] for step in record.steps), ""]
        undo, redo = descriptions[record.done : record.done + 2]
        return result | {"history": {"undo": undo, "redo": redo, "count": len(record.corrections)}}

    def _for_job(self, piece: str, record: Record) -> jobs.Piece:
        pickled = self._analyses.get(piece) or self._analyse(piece, self._store.music(piece), record.name)[0]
        return jobs.Piece(pickled, record)

    def _analyse(self, piece: str, music: bytes, name: str) -> tuple[bytes, str]:
        pickled, verdict = self._workers.run(name, jobs.analyse, music, name)
        with self._caching:
            self._analyses[piece] = pickled
            while len(self._analyses) > 1 and sum(map(len, self._analyses.values())) > _MOST_CACHED_BYTES:
                self._analyses.popitem(last=False)
        return pickled, verdict


def _about(label_file: str, error: Exception) -> str:
    """Labels that come as bytes call themselves "labels"."""
    return f"{label_file}: {str(error).removeprefix('labels: ').removeprefix(f'{label_file}: ')}"
