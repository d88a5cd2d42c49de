"""The twelve features of a part in Table 1 of Friberg and Ahlbäck (2009).

Intervals, times between onsets and articulation follow the part's top line, and are never measured
across a rest of more than 800 ms. Features that end in `_norm` compare the parts of one score.
"""

from dataclasses import dataclass

import numpy as np

from melodicity.files import Table
from melodicity.score import Score
from melodicity.theory.phrases import TopLines, phrase_ratio

FEATURES = {
    "f0_mean": "pitch",
    "f0_mean_norm": "height among the parts",
    "df0_mean": "interval size",
    "df0_sd": "interval variation",
    "ioi_mean": "time between notes",
    "ioi_sd": "rhythmic variation",
    "art_mean": "articulation",
    "dr_sum_norm": "total duration",
    "timbre": "timbre",
    "sl_mean_norm": "sound level",
    "chord_percent": "polyphony",
    "narrative_norm": "narrativity",
}
"""The paper's symbols, in the order of its Table 5, with what each measures."""

TRANSFORMED = np.isin(list(FEATURES), ["f0_mean", "df0_mean", "df0_sd", "ioi_mean", "ioi_sd"])
"""The features whose best value lies in the middle, and which Equation 2 therefore transforms."""

# By General MIDI program: 1 for sustained harmonic sounds, 0.5 for struck or plucked ones, 0 for noises.
TIMBRE = np.ones(128)
TIMBRE[np.r_[0:16, 24:29, 31:40, 45:48, 55, 96, 98:101, 104:109, 112, 114]] = 0.5
TIMBRE[np.r_[113, 115:128]] = 0

_LEAST_LEVEL_RANGE = 12.0  # dB; stretching a smaller range to 0-1 would make much of an inaudible difference


@dataclass(frozen=True, eq=False)
class PartFeatures:
    values: np.ndarray
    """(parts, 12) in the order of `FEATURES`, untransformed; 0 for a part with no pitched note."""
    pitched: np.ndarray
    """(parts,) whether the part has a pitched note."""

    def __getitem__(self, feature: str) -> np.ndarray:
        return self.values[:, list(FEATURES).index(feature)]

    @property
    def candidates(self) -> np.ndarray:
        """(parts,) those that may be the melody: not drums, nor the lowest unless it is the only one."""
        harmonic = self.pitched & (self["timbre"] > 0)  # the pitch of a noise means nothing
        pitch = self["f0_mean"]
        lowest = harmonic & (pitch == pitch.min(where=harmonic, initial=np.inf))
        return self.pitched & ~lowest if (harmonic & ~lowest).any() else self.pitched


def part_features(score: Score, lines: TopLines | None = None) -> PartFeatures:
    """`lines` saves finding them again, for a caller that has them."""
    lines = lines or TopLines.of(score)
    notes, parts = score.notes, len(score.parts)
    rows = np.flatnonzero(notes.pitched)
    part = notes.part[rows]
    pitched = score.has_pitch

    def mean(of: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.bincount(of, values, parts) / np.maximum(np.bincount(of, minlength=parts), 1)

    def deviation(of: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.sqrt(mean(of, (values - mean(of, values)[of]) ** 2))

    def over_score(values: np.ndarray, least_range: float = 0) -> np.ndarray:
        """1 for the highest part and 0 for the lowest."""
        if not pitched.any():
            return values
        return 1 - (values[pitched].max() - values) / max(np.ptp(values[pitched]), least_range, 1e-6)

    pair = np.flatnonzero(lines.goes_on)
    of_pair, interval = lines.part[pair], np.abs(lines.step[pair])
    between = np.maximum(lines.start[pair + 1] - lines.start[pair], 1e-3)
    held = lines.stop - lines.start
    held[pair] = np.minimum(held[pair], between)
    sounding = np.bincount(lines.part, held, parts)
    note_ratio = sounding / max(lines.stop.max() - lines.start.min(), 1e-3) if len(held) else sounding
    narrativity = 2 / 3 * phrase_ratio(lines, parts) + 1 / 3 * note_ratio
    pitch = mean(part, notes.pitch[rows])
    # With no program, a MIDI player uses the piano; a score that names none is taken as sung or bowed.
    timbre = np.append(TIMBRE, 1 if score.engraved else TIMBRE[0])[notes.program[rows]]
    columns = {
        "f0_mean": pitch,
        "f0_mean_norm": over_score(pitch),
        "df0_mean": mean(of_pair, interval),
        "df0_sd": deviation(of_pair, interval),
        "ioi_mean": mean(of_pair, 1000 * between),
        "ioi_sd": deviation(of_pair, 1000 * between),
        "art_mean": mean(of_pair, held[pair] / between),
        "dr_sum_norm": over_score(sounding, sounding.max(initial=0)),
        "timbre": mean(part, timbre),
        "sl_mean_norm": over_score(mean(part, notes.level[rows]), _LEAST_LEVEL_RANGE),
        "chord_percent": mean(lines.part, lines.chord_size > 1),
        "narrative_norm": over_score(narrativity, narrativity.max(initial=0)),
    }
    values = np.stack([columns[name] for name in FEATURES], axis=1)
    return PartFeatures(np.where(pitched[:, None], values, 0.0), pitched)


def transform(values: np.ndarray, centre: np.ndarray, width: np.ndarray) -> np.ndarray:
    """Equation 2 on the five `TRANSFORMED` columns of (parts, 12) values: 1 where melodies are commonest."""
    result = values.copy()
    result[:, TRANSFORMED] = np.exp(-0.5 * ((values[:, TRANSFORMED] - centre) / width) ** 2)
    return result


def table(score: Score) -> Table:
    """One row per part, before the transform. Drums have no features, so their cells are empty."""
    features = part_features(score)
    cells = np.where(features.pitched[:, None], features.values.round(4).astype(object), np.array(None))
    columns = dict(zip(FEATURES, cells.T.tolist(), strict=True))
    return {"part": list(range(len(score.parts))), "name": list(score.part_names), **columns}
