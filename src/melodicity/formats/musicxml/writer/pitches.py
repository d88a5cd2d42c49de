"""Key signatures, spellings and clefs."""

from typing import NamedTuple

import numpy as np

from melodicity.score import SEMITONES, Score

_KEYS = np.array([0, 1, -1, 2, -2, 3, -3, 4, -4, -5, 5, -6])  # the plainer key wins a tie
_KEY_CHANGE_COST = 3.0  # in bars' worth of foreign notes
_STATED_KEY_BONUS = 0.1  # the share of foreign notes that the file's own signature is forgiven

# Spellings allowed in a part from MIDI, as fifths from C: around the key, and in any key.
_AROUND_KEY, _PLAIN = (
    (-5, 9),
    (-9, 14),
)  # the flat second to the sharp second; B double flat to C double sharp
_SINGLE_ACCIDENTALS, _DOUBLE_ACCIDENTALS = (-8, 12), (-15, 19)

# The cost of a note in a clef is its ledger lines beyond the second, squared.
_TWO_LEDGER_LINES, _FIVE_LEDGER_LINES = 8, 14  # steps from the middle line
_CLEF_CHANGE_COST = 20.0
_OFF_CENTRE_COST = 1 / 50  # for each step from the middle line, which decides when no ledger line does
_RARE_CLEF_COST = 0.5  # for each note; flutes and basses read ledger lines rather than octave clefs
_TREBLE_DISCOUNT = 0.9  # more people read it
_OCTAVE_CLEF_GAIN = 2.5  # how many times cheaper than the plain clefs an octave clef must be


class Clef(NamedTuple):
    sign: str
    line: int
    octaves: int
    middle: int
    """The diatonic number of the middle line."""


_TREBLE, _BASS = Clef("G", 2, 0, 34), Clef("F", 4, 0, 22)
_OCTAVE_CLEFS = (Clef("G", 2, -1, 27), Clef("G", 2, 1, 41), Clef("F", 4, -1, 15))


def keys(score: Score, line: np.ndarray) -> np.ndarray:
    """(bars,) sharps or flats. MIDI's signature is often missing or wrong, so its notes decide."""
    bars = score.bars
    if score.engraved:
        return _within(bars.key, -7, 7)
    foreign = (7 * np.arange(12)[:, None] - _KEYS + 1) % 12 >= 7
    stated = (bars.key[:, None] - _KEYS) % 12 == 0
    costs = (_pitch_class_shares(score, score.notes.pitched) + _pitch_class_shares(score, line)) / 2 @ foreign
    if bars.key.any():  # C major is what a file says when it does not know
        costs -= _STATED_KEY_BONUS * stated
    choice = _cheapest_path(costs, _KEY_CHANGE_COST)
    return np.where(stated[np.arange(len(bars)), choice], _within(bars.key, -7, 7), _KEYS[choice])


def _pitch_class_shares(score: Score, rows: np.ndarray) -> np.ndarray:
    """(bars, 12)"""
    place = score.bars.at(score.notes.onset[rows]) * 12 + score.notes.pitch[rows] % 12
    counts = np.bincount(place, minlength=12 * len(score.bars)).reshape(-1, 12)
    return counts / np.maximum(counts.sum(1, keepdims=True), 1)


def spell(score: Score, line: np.ndarray, key: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The diatonic number and the alteration of each note of `line`, given the key at each."""
    pitch, step = score.notes.pitch[line], score.notes.diatonic[line]
    alter = pitch - 12 * (step // 7 + 1) - np.take(SEMITONES, step % 7)
    fifths = (2 * step + 1) % 7 - 1 + 7 * alter
    if not score.engraved:
        low, high = np.maximum(key + _AROUND_KEY[0], _PLAIN[0]), np.minimum(key + _AROUND_KEY[1], _PLAIN[1])
        fifths = _leading_notes(_within(fifths, low, high), pitch, key)
    fifths = _within(fifths, *_DOUBLE_ACCIDENTALS)
    alter = (fifths + 1) // 7
    octave = np.maximum((pitch - alter) // 12 - 1, 0)  # MusicXML has no octave below 0
    return 7 * octave + 4 * fifths % 7, alter


def _leading_notes(fifths: np.ndarray, pitch: np.ndarray, key: np.ndarray) -> np.ndarray:
    """Respell a note outside the key that goes on by a semitone to its own letter: E♭ E becomes D♯ E."""
    step, change = np.diff(pitch, append=0), np.diff(fifths, append=0)
    respelt = fifths + 12 * step
    is_outside = (fifths < key - 1) | (fifths > key + 5)
    is_plain = (respelt == _within(respelt, *_SINGLE_ACCIDENTALS)) & (respelt >= key + _AROUND_KEY[0])
    return np.where((np.abs(step) == 1) & (change == 7 * step) & is_outside & is_plain, respelt, fifths)


def key_alter(step: int, key: int) -> int:
    """What the signature does to a diatonic number."""
    return (key + 6 - (2 * step + 1) % 7) // 7


def clefs(step: np.ndarray, measure: np.ndarray, measures: int) -> list[Clef]:
    """A clef for each measure, with few ledger lines and few changes."""

    def costs(clef: Clef) -> np.ndarray:
        away = np.abs(step - clef.middle)
        ledger_lines = np.maximum(away - _TWO_LEDGER_LINES, 0) / 2
        rarity = _RARE_CLEF_COST * (clef in _OCTAVE_CLEFS[1:])  # the first is every tenor's
        return np.bincount(measure, ledger_lines**2 + _OFF_CENTRE_COST * away + rarity, measures)

    plain = np.column_stack([costs(_TREBLE) * _TREBLE_DISCOUNT, costs(_BASS)])
    choice = _cheapest_path(plain, _CLEF_CHANGE_COST)
    total = plain[np.arange(measures), choice].sum() + _CLEF_CHANGE_COST * np.count_nonzero(np.diff(choice))
    octave_clef = min(_OCTAVE_CLEFS, key=lambda clef: costs(clef).sum())
    if costs(octave_clef).sum() < total / _OCTAVE_CLEF_GAIN:
        return [octave_clef] * measures
    return [(_TREBLE, _BASS)[index] for index in choice.tolist()]


def under_8va(step: np.ndarray, clef: list[Clef]) -> np.ndarray:
    """Which notes, each with its clef, to print an octave lower: runs on ledger lines that climb too high."""
    height = step - np.array([own.middle for own in clef], int)
    is_high = (height >= _TWO_LEDGER_LINES) & np.array([own == _TREBLE for own in clef], bool)
    run = np.cumsum(~is_high)
    return is_high & np.isin(run, run[is_high & (height >= _FIVE_LEDGER_LINES)])


def _within(fifths: np.ndarray, low: np.ndarray | int, high: np.ndarray | int) -> np.ndarray:
    """The nearest enharmonic spelling in a range of the line of fifths."""
    return np.where(
        fifths < low, low + (fifths - low) % 12, np.where(fifths > high, high - (high - fifths) % 12, fifths)
    )


def _cheapest_path(costs: np.ndarray, change: float) -> np.ndarray:
    """One column for each row, paying `change` for each change, which comes as late as it can."""
    totals = costs.copy()
    for row in range(1, len(costs)):
        totals[row] += np.minimum(totals[row - 1], totals[row - 1].min() + change)
    path = totals.argmin(1)
    for row in range(len(costs) - 2, -1, -1):
        if totals[row, path[row + 1]] < totals[row, path[row]] + change - 1e-9:
            path[row] = path[row + 1]
    return path
