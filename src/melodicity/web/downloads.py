"""The files that the page can download: what `extract`, `annotate`, `enhance` and `report` write."""

import io
import re
import zipfile
from dataclasses import dataclass
from typing import Any, Self

from melodicity.analysis import Analysis
from melodicity.errors import MelodicityError, UsageError
from melodicity.outputs.annotate import annotation_bytes, annotation_suffixes
from melodicity.outputs.enhance import MOODS, enhanced_bytes
from melodicity.outputs.extract import melody_bytes, notices, rest_bytes, rest_suffixes
from melodicity.outputs.options import ExtractOptions
from melodicity.outputs.report import report_bytes
from melodicity.web.jobs import Piece

OUTPUTS = ("melody", "rest", "roles", "enhanced", "report", "corrections")
_SUFFIXES = (".mid", ".musicxml", ".mxl", ".krn", ".dez", ".csv")
_UNFIT_FOR_NAMES = re.compile(r'[<>:"|?*/\\]')  # on Windows

Files = dict[str, bytes]


@dataclass(frozen=True)
class Order:
    """What the download dialog asks for."""

    pieces: tuple[str, ...]
    outputs: tuple[str, ...]
    suffixes: dict[str, str]
    """For the melody, the rest and the roles."""
    mood: str
    options: ExtractOptions

    @classmethod
    def of(cls, sent: dict[str, Any]) -> Self:
        try:
            suffixes = dict.fromkeys(OUTPUTS, ".mid") | sent.get("suffixes", {})
            pieces, outputs = (tuple(dict.fromkeys(map(str, sent[key]))) for key in ("pieces", "outputs"))
            order = cls(
                pieces,
                outputs,
                suffixes,
                sent.get("mood", "neutral"),
                ExtractOptions(**sent.get("options", {})),
            )
            is_known = (
                set(outputs) <= set(OUTPUTS)
                and set(suffixes.values()) <= set(_SUFFIXES)
                and order.mood in MOODS
            )
        except (KeyError, TypeError) as error:
            raise UsageError("that is not a download") from error
        if not (pieces and outputs and is_known):
            raise UsageError("name some pieces and outputs, with formats and a mood that exist")
        return order

    @property
    def is_one_file(self) -> bool:
        return len(self.pieces) == len(self.outputs) == 1


def stem_of(name: str) -> str:
    """A name fit for any disk: "song" for "song.mid", and "book 3" for "book.abc#3"."""
    return _UNFIT_FOR_NAMES.sub("_", re.sub(r"\.\w+(?:#(\d+))?$", r" \1", name)).strip(". ") or "music"


def files_of(piece: Piece, order: Order) -> tuple[Files, list[str]]:
    """One piece's files by name, and remarks. In a zip, an output that fails costs only itself."""
    analysis, name = piece.analysis(), piece.record.name
    files: Files = {}
    remarks = notices(analysis, order.options) if {"melody", "rest"} & set(order.outputs) else []
    for output in order.outputs:
        if output == "corrections" and not piece.record.corrections:
            if order.is_one_file:
                raise UsageError(f"{name} has no corrections yet")
            continue
        try:
            ending, content = _written(analysis, name, output, order, remarks)
        except MelodicityError as error:
            if order.is_one_file:
                raise
            remarks.append(str(error))
        else:
            files[f"{stem_of(name)} - {ending}"] = content
    if not order.is_one_file and any(file.endswith(".csv") for file in files) and analysis.score.source:
        files[_music_name(name)] = analysis.score.source.data  # `train` looks for it beside its labels
    return files, [f"{name}: {remark}" for remark in remarks]


def _written(
    analysis: Analysis, name: str, output: str, order: Order, remarks: list[str]
) -> tuple[str, bytes]:
    """The end of an output's name, and its content."""
    options, suffix = order.options, order.suffixes[output]
    possible = {"rest": rest_suffixes(analysis), "roles": annotation_suffixes(analysis)}
    if output in possible and suffix.replace(".mxl", ".musicxml") not in possible[output]:
        remarks.append(f"its format does not allow the {output} as {suffix}, so that is MIDI")
        suffix = ".mid"
    match output:
        case "melody":
            return f"tune{suffix}", melody_bytes(analysis, options, suffix)
        case "rest":
            return f"backing{suffix}", rest_bytes(analysis, options, suffix)
        case "roles" if suffix == ".csv":
            return "roles.csv", analysis.label_bytes("roles.csv", file_name=name)
        case "roles":
            return f"roles{suffix}", annotation_bytes(
                analysis, f"roles{suffix}", written_order=options.written_order
            )
        case "enhanced":
            return f"{order.mood}.mid", enhanced_bytes(
                analysis, order.mood, written_order=options.written_order
            )
        case "report":
            page, warnings = report_bytes(analysis, name)
            remarks += warnings
            return "report.html", page
    return "corrections.csv", analysis.correction_bytes(name)


def _music_name(name: str) -> str:
    return re.sub(r"#\d+$", "", name)


def zipped(pieces: list[tuple[str, Files]], remarks: list[str]) -> bytes:
    """The files of each named piece. Several pieces get a folder each."""
    packed, folders = io.BytesIO(), set[str]()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, files in pieces:
            folder, copy = stem_of(name), 1
            while folder.casefold() in folders:
                folder = f"{stem_of(name)} ({(copy := copy + 1)})"
            folders.add(folder.casefold())
            for file, content in files.items():
                archive.writestr(f"{folder}/{file}" if len(pieces) > 1 else file, content)
        if remarks:
            archive.writestr("remarks.txt", "\n".join(remarks) + "\n")
    return packed.getvalue()
