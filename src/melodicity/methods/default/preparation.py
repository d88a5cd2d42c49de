"""Undoes habits of MIDI files that say nothing about the music, before the network sees it."""

import re
from dataclasses import replace

import numpy as np

from melodicity.methods.default.features.layout import readable_rows, usual_pace
from melodicity.score import Notes, Score
from melodicity.score.arrays import group_mean
from melodicity.score.lines import TOGETHER

_LOWEST_NOTE = 21
"""The piano's lowest A. A part that stays below it is a click or a cue."""
_LOW_SWITCHES, _HIGH_SWITCHES, _MARKERS = 35, 84, 103
"""MIDI pitches. Samplers have key switches up to the first or from the second; games mark from the third."""
_LOW_GAP, _WIDE_GAP = 10, 19
"""Unused semitones that set switches apart. A tune may lie well above its chords, so above it takes more."""
_MOST_SWITCH_KEYS = 8
_LONGEST_SWITCH, _LEAST_SWITCH_WAIT = 0.3, 0.45
"""Seconds: a switch is tapped, and not as often as the notes of a tune."""
_BUTTON_CHART = re.compile(r"PART (GUITAR|BASS|DRUMS?|KEYS|RHYTHM)( COOP)?|VENUE|EVENTS")
"""Tracks of music games whose notes are buttons, not pitches."""

_GUITARS, _STRINGS = range(24, 40), range(4, 8)
"""The programs of guitars and basses, and how many strings they have."""
_FEWEST_NOTES, _OPENING = 8, 16
"""Notes: fewer show no habit, and two channels that open with this many alike are copies."""
_FEWEST_TUNED_CHANNELS = 5
"""Fewer channels can have a pitch class each by chance."""
_MOST_CHORDS, _LEAST_IN_TURN = 0.02, 0.95
"""Shares of notes that are struck together in one channel, and one after another in a single line."""
_LEAST_ROTATION, _LEAST_CYCLE = 0.9, 0.5
"""Shares of notes that go to another channel than the last, and to that of one round before."""
_MOST_REGISTER = 0.5
"""The spread of the channels' mean pitches, over that of the notes, when any channel takes any note."""
_LEAST_STEPS_ACROSS, _STEP, _PROMPTLY = 0.15, 4, 1
"""The share of a line's notes that go on in another channel within so many semitones and seconds."""


def prepared(score: Score) -> tuple[Score, np.ndarray]:
    """The score with each instrument in one part, and the rows of the notes that are meant to be heard."""
    notes, rows = score.notes, readable_rows(score)
    part = notes.part
    if not len(rows):
        return score, rows
    if not score.engraved:
        pace, heard = usual_pace(score, rows), notes[rows]
        is_control = _are_switches(heard, pace) | _button_charts(score)[heard.part]
        if is_control.any() and not is_control.all():
            rows, heard = rows[~is_control], heard[~is_control]
        part = _instruments(heard, len(score.parts), pace)[part]
    # A file that sets no program sounds as a piano, and panning everything alike sets nothing apart.
    program, pan = np.maximum(notes.program, 0), notes.pan * (np.ptp(notes.pan[rows]) > 0)
    return replace(score, notes=replace(notes, part=part, program=program, pan=pan)), rows


def _button_charts(score: Score) -> np.ndarray:
    return np.array([bool(_BUTTON_CHART.fullmatch(part.name)) for part in score.parts])


def _are_switches(notes: Notes, pace: float) -> np.ndarray:
    """Key switches and game markers: a few keys far outside the range in which their part plays."""
    keys = np.flatnonzero(np.bincount(notes.part * 256 + notes.pitch))
    key_part, key_pitch = np.divmod(keys, 256)
    found = (np.bincount(notes.part, notes.pitch >= _LOWEST_NOTE) == 0)[notes.part]
    for index in np.flatnonzero((np.diff(keys) >= _LOW_GAP) & (np.diff(key_part) == 0)):
        below, above = key_pitch[index : index + 2]
        own, is_wide = notes.part == key_part[index], above - below >= _WIDE_GAP
        if below <= _LOW_SWITCHES:
            outer, is_beyond_music = own & (notes.pitch <= below), below < _LOWEST_NOTE
        elif above >= _HIGH_SWITCHES and is_wide:
            outer, is_beyond_music = own & (notes.pitch >= above), above >= _MARKERS
        else:
            continue
        if 2 * outer.sum() >= own.sum() or len(np.unique(notes.pitch[outer])) > _MOST_SWITCH_KEYS:
            continue
        is_tapped = np.median(notes.duration[outer]) * pace <= _LONGEST_SWITCH
        is_sparse = (
            np.median(np.diff(np.unique(notes.onset[outer]), append=np.inf)) * pace >= _LEAST_SWITCH_WAIT
        )
        if is_beyond_music or (is_tapped and is_sparse):
            found |= outer
    return found


def _instruments(notes: Notes, parts: int, pace: float) -> np.ndarray:
    """(parts,) the first of the parts that are one instrument with each: its strings, or its channels."""
    instrument = np.arange(parts, dtype=np.int32)
    sounding = np.flatnonzero(np.bincount(notes.part))
    sound = [
        group_mean(notes.part, column)[sounding] for column in (notes.program, notes.gain, 8 * notes.pan)
    ]
    alike: dict[tuple[float, ...], list[int]] = {}
    for index, settings in zip(sounding.tolist(), np.rint(sound).T.tolist(), strict=True):
        alike.setdefault(tuple(settings), []).append(index)
    for members in alike.values():
        if len(members) > 1 and _are_one_instrument(notes[np.isin(notes.part, members)], len(members), pace):
            instrument[members] = members[0]
    return instrument


def _are_one_instrument(notes: Notes, channels: int, pace: float) -> bool:
    if len(notes) < _FEWEST_NOTES + channels:
        return False
    pitch_classes = len(np.unique(notes.pitch % 12))
    if (
        channels >= _FEWEST_TUNED_CHANNELS
        and len(np.unique(notes.part * 12 + notes.pitch % 12)) == pitch_classes
    ):
        return True  # each pitch class has its own channel, to be tuned to a temperament
    order = np.argsort(notes.part, kind="stable")
    same_channel = np.diff(notes.part[order]) == 0
    if np.mean(same_channel & (np.diff(notes.onset[order]) * pace < TOGETHER)) > _MOST_CHORDS:
        return False  # a string, or a channel in rotation, plays no chords
    wait, leap = np.diff(notes.onset) * pace, np.abs(np.diff(notes.pitch))
    moves_on = np.diff(notes.part) != 0
    # Copies, whether in unison or as echoes, have the same pitches in the same order.
    lines = np.split(notes.pitch[order] % 12, np.flatnonzero(~same_channel) + 1)
    openings = [line[:_OPENING].tobytes() for line in lines if len(set(line[:_OPENING].tolist())) > 2]
    if len(set(openings)) < len(openings):
        return False
    in_turn = wait >= TOGETHER
    if notes.program[0] in _GUITARS and channels in _STRINGS:
        return True
    if (
        channels >= 3
        and moves_on.mean() > _LEAST_ROTATION
        and np.mean(notes.part[:-channels] == notes.part[channels:]) > _LEAST_CYCLE
    ):
        # Voices in block chords also take turns in the table, but each keeps its own register.
        height = group_mean(notes.part, notes.pitch)[notes.part]
        return bool(height.std() < _MOST_REGISTER * notes.pitch.std())
    # One line, which often steps from one channel straight into another.
    steps_across = moves_on & in_turn & (leap <= _STEP) & (wait < _PROMPTLY)
    return bool(in_turn.mean() > _LEAST_IN_TURN and steps_across.mean() > _LEAST_STEPS_ACROSS)
