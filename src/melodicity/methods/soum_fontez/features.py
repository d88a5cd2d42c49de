"""The 137 features of a part-bar (Soum-Fontez et al. 2021, section 2)."""

import numpy as np

from melodicity.files import Table
from melodicity.methods.soum_fontez.statistics import STATISTICS, statistics
from melodicity.score import Bars, Score
from melodicity.score.naming import VOICES, named_voices, seats
from melodicity.theory.beats import on_written_beats
from melodicity.theory.textures.detect import KINDS, detect
from melodicity.theory.textures.staff_chords import StaffChords, staff_chords

SLOTS = 16
"""Equal slices of a bar, which in 4/4 are sixteenth notes."""
GRID_ROWS = (*KINDS, "rest", "none")
FEATURES = (
    *(f"voice_{voice.lower()}" for voice in VOICES),
    *STATISTICS,
    *(f"{row}_{slot + 1}" for row in GRID_ROWS for slot in range(SLOTS)),
    "texture_ratio",
)
VOICE_COLUMNS = slice(0, len(VOICES))
STATISTIC_COLUMNS = slice(VOICE_COLUMNS.stop, VOICE_COLUMNS.stop + len(STATISTICS))
TEXTURE_COLUMNS = slice(STATISTIC_COLUMNS.stop, len(FEATURES))
_PLAYED_SLIP = 0.35
"""How far, in slots, a played note may reach into a slot without being in it."""


def bar_features(score: Score) -> np.ndarray:
    """(bars, parts, 137) float32, in the order of `FEATURES`. The statistics are not normalised."""
    score = on_written_beats(score)
    lines = staff_chords(score)
    grid = texture_grid(lines)
    features = np.empty((len(score.bars), len(score.parts), len(FEATURES)), np.float32)
    features[..., VOICE_COLUMNS] = voices(score)[:, None] == np.arange(len(VOICES))
    features[..., STATISTIC_COLUMNS] = statistics(lines, score.bars)
    features[..., TEXTURE_COLUMNS.start : -1] = grid.reshape(*grid.shape[:2], len(GRID_ROWS) * SLOTS)
    features[..., -1] = grid[:, :, : len(KINDS)].any(2).mean(-1)
    return features


def voices(score: Score) -> np.ndarray:
    """(parts,) each part's index in `VOICES`, or -1: by name if that finds a first violin, else by place."""
    named = named_voices(score)
    return np.array(named) if 0 in named else seats(score)


def is_sounding(features: np.ndarray) -> np.ndarray:
    """Whether each part-bar has a pitched note."""
    return features[..., FEATURES.index("num_notes")] > 0


def table(score: Score) -> Table:
    """One row per part-bar, silent ones too: the part's index and name, the bar's number, the features."""
    features = bar_features(score).reshape(-1, len(FEATURES))
    bars, parts = score.bars, len(score.parts)
    columns = {}
    for name, column in zip(FEATURES, features.T, strict=True):
        is_measure = name.startswith(("mean_", "std_")) or name.endswith(("_duration", "_rate", "_ratio"))
        columns[name] = column.astype(float).round(4) if is_measure else column.astype(np.int32)
    return {
        "part": np.tile(np.arange(parts), len(bars)),
        "name": list(score.part_names) * len(bars),
        "bar": [number for number in bars.number for _ in range(parts)],
        **columns,
    }


def texture_grid(lines: StaffChords) -> np.ndarray:
    """(bars, parts, 7, 16) whether each of `GRID_ROWS` holds in each slot.

    A note fills every slot that it sounds in. An upbeat takes the last slots of its bar, after rests.
    """
    score = lines.score
    bars, notes, parts = score.bars, score.notes, len(score.parts)
    slots, slip = len(bars) * SLOTS, _PLAYED_SLIP if lines.played else 0.01
    first = np.minimum(_in_slots(bars, notes.onset[lines.rows]) + slip, slots - 1).astype(int)
    stop = (
        np.ceil(_in_slots(bars, notes.end[lines.rows], ending=True) - slip).astype(int).clip(first + 1, slots)
    )
    first, stop = (edge + notes.part[lines.rows] * np.int64(slots) for edge in (first, stop))

    def filled(mask: np.ndarray | slice) -> np.ndarray:
        change = np.bincount(first[mask], minlength=parts * slots + 1)
        change -= np.bincount(stop[mask], minlength=parts * slots + 1)
        return (np.cumsum(change[:-1]) > 0).reshape(parts, len(bars), SLOTS)

    slot = np.arange(slots).reshape(len(bars), SLOTS)
    bar_end = _in_slots(bars, bars.onset + bars.duration, ending=True)
    in_bar = (slot + 0.99 > _in_slots(bars, bars.onset)[:, None]) & (slot + 0.01 < bar_end[:, None])
    found = [filled(spans.covers(len(lines))[lines.chord]) & in_bar for spans in detect(lines).values()]
    found.append(~(filled(slice(None)) & in_bar))
    return np.stack([*found, ~np.any(found, axis=0)]).transpose(2, 1, 0, 3)


def _in_slots(bars: Bars, time: np.ndarray, *, ending: bool = False) -> np.ndarray:
    """Times as slots from the start. A time on a bar line is in the bar before it if it is `ending`."""
    length = np.maximum(4 * bars.numerator / bars.denominator, bars.onset + bars.duration - bars.downbeat)
    bar = bars.at(time - 1e-4 * ending)
    return SLOTS * (bar + (time - bars.downbeat[bar]) / length[bar])
