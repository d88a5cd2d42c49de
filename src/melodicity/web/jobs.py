"""What the workers do to show a piece. Between jobs, the server holds each piece's analysis as a pickle."""

import pickle
from dataclasses import replace
from importlib.resources import files
from typing import Any, NamedTuple

from melodicity.analysis import Analysis, analyze
from melodicity.errors import InputError, MelodicityError
from melodicity.formats import list_tunes, loads
from melodicity.formats.labels import read_sheet
from melodicity.methods import Explanation, Prediction, get_method
from melodicity.outputs.annotate import annotation_suffixes
from melodicity.outputs.extract import rest_suffixes
from melodicity.outputs.report.data import answer_data, music_data
from melodicity.outputs.report.engraving import engrave
from melodicity.outputs.report.markup import answer_markup, piece_markup
from melodicity.score import Score
from melodicity.web import steps
from melodicity.web.store import Record, Step


class _Explained:
    """The default method with its explanation at hand, which would take longer than a correction does."""

    name = "default"

    def __init__(self, explanation: Explanation) -> None:
        self._explanation = explanation

    def predict(self, score: Score) -> Prediction:
        return get_method().predict(score)

    def explain(self, score: Score, prediction: Prediction, part: int) -> Explanation:
        return self._explanation


class Piece(NamedTuple):
    """What every job on a piece is given."""

    pickled: bytes
    """The score, the prediction and its explanation. Each worker has the model already."""
    record: Record

    def uncorrected(self) -> Analysis:
        score, prediction, explanation = pickle.loads(self.pickled)
        return Analysis(score, _Explained(explanation), prediction)

    def analysis(self) -> Analysis:
        return steps.replayed(self.uncorrected(), self.record.corrections)


def warm_up() -> None:
    pickled, _ = analyse((files("melodicity") / "examples" / "song.mid").read_bytes(), "song.mid")
    view(Piece(pickled, Record("song.mid")))


def pieces_in(data: bytes, name: str) -> list[tuple[bytes, str]]:
    """The music and the name of each tune, if the file is a book of them."""
    tunes = list_tunes(data, name=name)
    return [(tune.data, f"{name}#{tune.number}") for tune in tunes] if len(tunes) > 1 else []


def analyse(music: bytes, name: str) -> tuple[bytes, str]:
    """What `Piece` takes as `pickled`, and the verdict."""
    analysis = analyze(loads(music, name=name))
    return pickle.dumps((analysis.score, analysis.prediction, analysis.explain())), _verdict(analysis)


def view(piece: Piece) -> dict[str, Any]:
    """All that the page needs but the engraving."""
    try:
        analysis = piece.analysis()
    except MelodicityError as error:  # another release may have read other parts
        analysis = piece.uncorrected()
        warning = f"your corrections no longer fit this piece ({error}); undo them, or start afresh"
        analysis = replace(
            analysis, score=replace(analysis.score, warnings=(warning, *analysis.score.warnings))
        )
    data: dict[str, Any] = music_data(analysis.score) | {"answer": answer_data(analysis), "engravings": {}}
    roles = annotation_suffixes(analysis)
    return {
        "markup": piece_markup(analysis, data["textures"], piece.record.name),
        "data": data,
        "verdict": _verdict(analysis),
        "engraved": analysis.score.engraved,
        "formats": {"rest": rest_suffixes(analysis), "roles": [*roles, *[".mxl"] * (".musicxml" in roles)]},
    }


def answer(piece: Piece) -> dict[str, Any]:
    """What a correction changes on the page."""
    analysis = piece.analysis()
    return {"answer": answer_data(analysis), "markup": answer_markup(analysis), "verdict": _verdict(analysis)}


def engraving(piece: Piece, layout: str) -> dict[str, Any]:
    try:
        drawn = engrave(piece.uncorrected(), [layout])
    except InputError as error:
        raise InputError(f"the score could not be engraved: {error}") from error
    systems = {name: list(map(vars, its)) for name, its in drawn.systems.items()}
    return {"systems": systems, "glyphs": drawn.glyphs, "font": drawn.font}


def checked_step(piece: Piece, sent: Step) -> Step:
    return steps.checked(sent, piece.uncorrected().score)


def labelled_names(labels: bytes) -> list[str]:
    """What a label file calls each of its pieces, without folders. None is looked for on disk."""
    return [piece.path.name + f"#{piece.tune}" * bool(piece.tune) for piece in read_sheet(labels).pieces]


def label_step(piece: Piece, labels: bytes, which: int, file_name: str) -> Step:
    """The rows for the label file's piece number `which`, as a step that holds only those."""
    rows = list(read_sheet(labels).pieces.values())[which]
    text = piece.uncorrected().with_labels(rows).correction_bytes(piece.record.name).decode()
    return {"labels": text, "description": f"The corrections of {file_name} are applied"}


def _verdict(analysis: Analysis) -> str:
    """The piece's line in the list."""
    if analysis.confidence is None or not analysis.has_tune:
        return analysis.verdict
    return f"{analysis.verdict} · confidence {analysis.confidence:.0%}"
