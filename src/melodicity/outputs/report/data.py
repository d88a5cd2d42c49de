"""The tables that the page's scripts read."""

from typing import Any

import numpy as np

from melodicity.analysis import Analysis, display
from melodicity.files import printable
from melodicity.outputs.extract.karaoke import singer_and_doublings
from melodicity.outputs.report.lyrics import sung_words
from melodicity.outputs.report.marks import texture_marks
from melodicity.score import MELODIC_LAYER, Role, Score, playing_order
from melodicity.score.naming import short_names, shown_names


def music_data(score: Score) -> dict[str, Any]:
    """What no correction changes."""
    notes, bars = score.notes, score.bars
    knots = np.append(score.tempo.onset[score.tempo.onset < bars.end], bars.end)
    order = playing_order(score)
    places = map(display.midi_place, score.parts)
    return {
        "parts": [
            f"{name} ({at})" if at else name for name, at in zip(shown_names(score), places, strict=True)
        ],
        "shortNames": short_names(score),
        "roles": [str(role) for role in Role],
        "notes": {
            "part": notes.part.tolist(),
            "staff": notes.staff.tolist(),
            "onset": rounded(notes.onset),
            "end": rounded(notes.end),
            "pitch": notes.pitch.tolist(),
            "diatonic": notes.diatonic.clip(-1).tolist(),
            "pitched": _whole(notes.pitched),
            "program": notes.program.tolist(),
            "level": _whole(notes.level.clip(-99)),
            "muted": _whole(display.muted_notes(score)),
        },
        "bars": {
            "number": list(map(printable, bars.number)),
            "edges": rounded(bars.edges),
            "order": None if np.array_equal(order, np.arange(len(bars))) else order.tolist(),
        },
        "tempo": {"time": rounded(knots), "seconds": score.tempo.seconds(knots).tolist()},
        "lyrics": sung_words(score),
        "textures": texture_marks(score),
    }


def answer_data(analysis: Analysis) -> dict[str, Any]:
    """What a correction changes: a value for each note, and for each bar."""

    def with_interludes(layers: list[str]) -> list[str]:
        return [
            "interlude: " * marked + text
            for marked, text in zip(analysis.interlude_bars.tolist(), layers, strict=True)
        ]

    return {
        "role": analysis.note_roles.tolist(),
        "probability": _whole(np.rint(100 * analysis.prediction.probability)),
        "interlude": _whole(analysis.interlude),
        "singer": _whole(singer_and_doublings(analysis)),
        "corrected": _whole(analysis.is_corrected),
        "layers": with_interludes(analysis.layers),
        "briefLayers": with_interludes(_brief_layers(analysis)),
    }


def rounded(times: np.ndarray) -> list[float]:
    return times.round(4).tolist()


def _whole(values: np.ndarray) -> list[int]:
    return values.astype(int).tolist()


def _brief_layers(analysis: Analysis) -> list[str]:
    """For bars too narrow for all the names: only the part that leads each melodic layer."""
    names = short_names(analysis.score)

    def brief(roles: list[int]) -> str:
        melody, doubling, counter = (
            [name for name, its in zip(names, roles, strict=True) if its == role] for role in MELODIC_LAYER
        )
        found = [f"mel ({lead[0]}{', …' * (len(lead) > 1)})" for lead in (melody + doubling, counter) if lead]
        return " / ".join(found + ["acc"] * any(role >= len(MELODIC_LAYER) for role in roles))

    return list(map(brief, analysis.bar_roles.tolist()))
