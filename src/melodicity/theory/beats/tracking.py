"""Beats from accents: the sequence that best combines likely onsets with a smooth tempo.

This is a hidden semi-Markov model, whose state is a beat's time and its distance from the beat before.
"""

import numpy as np

from melodicity.theory.beats.network import PERIODS, Accents

_FRAME = 0.025  # seconds
_LENGTHS = np.arange(9, 81)  # of a beat, in frames: 30 to 267 beats a minute
_ON_BEAT = 0.06  # seconds; an onset this near to a beat is on it
_LONGEST_SILENCE = 8.0  # seconds; a longer wait is a pause, and is not counted out
# The rest were chosen on validation data. Each pair is for a steady tempo and for a free one.
_TIMING_ERROR = 0.025  # seconds between a beat and its onset
_SILENT_BEAT_ODDS = (0.3, 0.07)  # what a beat with no onset counts, against the odds of one that has
_TEMPO_CHANGE = (0.02, 0.13)  # the usual change of log tempo from one beat to the next
_TAIL = (6.0, 2.5)  # the exponent of its heavy tail, which lets a pause or a new tempo through
_PERIOD_WEIGHT = 0.3  # of the network's opinion of the beat's length, for each second
_SLOWEST = 1.2  # seconds; listeners count a slower beat in halves


def track_beats(accents: Accents) -> np.ndarray:
    """Beats in seconds, from before the first onset to after the last."""
    waits = np.minimum(np.diff(accents.time), _LONGEST_SILENCE)
    time = np.append(0, np.cumsum(waits))
    beats = _best_path(_evidence(time, accents), _transitions(accents)) * _FRAME
    if np.median(np.diff(beats)) > _SLOWEST and np.mean(accents.compound) < 0:
        beats = np.interp(np.arange(2 * len(beats) - 1) / 2, np.arange(len(beats)), beats)

    # Frames are coarse. A beat that is struck takes its onset's time, and the others are spread between.
    onset, struck = onset_at(time, beats)
    struck &= np.diff(onset, prepend=-1) > 0
    if struck.any():
        index = np.arange(len(beats))
        between = (index >= index[struck][0]) & (index <= index[struck][-1])
        beats[between] = np.interp(index[between], index[struck], time[onset[struck]])
    return beats + np.interp(beats, time, accents.time - time)


def onset_at(time: np.ndarray, beats: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nearest of the onsets at `time` to each beat, and whether it is on that beat."""
    nearest = np.searchsorted((time[1:] + time[:-1]) / 2, beats)
    return nearest, np.abs(time[nearest] - beats) <= _ON_BEAT


def _evidence(time: np.ndarray, accents: Accents) -> np.ndarray:
    """(frames, lengths) the log-odds of a beat at each frame that ends an interval of each length."""
    frames = np.arange(round(time[-1] / _FRAME) + _LENGTHS[-1] + 1) * _FRAME
    onset = onset_at(time, frames)[0]
    odds = np.exp(accents.beat[onset].clip(-20, 8) - ((frames - time[onset]) / _TIMING_ERROR) ** 2 / 2)
    seconds = _LENGTHS * _FRAME
    spread = np.array([np.interp(np.log(seconds), np.log(PERIODS), row) for row in np.eye(len(PERIODS))])
    period = (accents.period - accents.period.max(1, keepdims=True)) @ (spread * seconds * _PERIOD_WEIGHT)
    evidence = period.astype(np.float32)[onset]
    evidence += np.log(odds + accents.blend(*_SILENT_BEAT_ODDS))[:, None]
    return evidence


def _transitions(accents: Accents) -> np.ndarray:
    """(lengths, lengths) the relative chance of each length of beat after each."""
    # A steady beat alternates between two whole numbers of frames, so half a frame is no change.
    change = np.maximum(np.abs(_LENGTHS[:, None] - _LENGTHS) - 0.5, 0) / np.sqrt(np.outer(_LENGTHS, _LENGTHS))
    tail = accents.blend(*_TAIL)
    chance = (1 + (change / accents.blend(*_TEMPO_CHANGE)) ** 2 / tail) ** -tail
    return chance / chance.sum(1, keepdims=True)


def _best_path(evidence: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """The frames of the beats: a forward pass, and then the likeliest beat before each, from the end."""
    (frames, lengths), shortest, longest = evidence.shape, _LENGTHS[0], _LENGTHS[-1]
    # The log-odds of all ways to a beat at a frame (less `longest`) that goes on to each length.
    leaving = np.zeros((longest + frames + shortest, lengths))
    came_from = ((longest + np.arange(shortest)[:, None] - _LENGTHS) * lengths + np.arange(lengths)).ravel()
    flat = leaving.ravel()

    def arriving(frame: int, count: int) -> np.ndarray:
        found = evidence[frame : frame + count]
        return found + flat[frame * lengths :].take(came_from[: found.size]).reshape(found.shape)

    for frame in range(0, frames, shortest):  # no beat in such a block follows another in it
        score = arriving(frame, shortest)
        best = score.max(1, keepdims=True)
        leaving[longest + frame :][: len(score)] = np.log(np.exp(score - best) @ transitions) + best

    last_onset = frames - longest - 1
    ending = np.vstack([arriving(frame, 1) for frame in range(last_onset + 1, frames)])
    ending[np.arange(1, longest + 1)[:, None] > _LENGTHS] = -np.inf  # only the first beat after it
    after, length = divmod(int(ending.argmax()), lengths)
    path, log_transitions = [last_onset + 1 + after], np.log(transitions.T)
    while path[-1] >= 0:
        path.append(path[-1] - _LENGTHS[length])
        if path[-1] >= 0:
            length = int((arriving(path[-1], 1)[0] + log_transitions[length]).argmax())
    return np.array(path[::-1], float)
