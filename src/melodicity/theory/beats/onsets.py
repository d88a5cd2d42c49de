"""The moments at which notes start, and what each is like: the input of the beat network.

Only times in seconds, pitches and velocities count. Parts, instruments and the file's own bars do not, since
a transcription has none worth reading.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from melodicity.score import Score
from melodicity.score.lines import chord_ids

PULSE_PERIODS = 0.2 * 2 ** (np.arange(21) / 5)
"""Seconds, from a quick eighth note to a slow bar, at which a pulse is sought around each onset."""
_PULSE_CYCLES = 3  # on either side; few enough to follow rubato
_HARMONY_SECONDS = (0.3, 0.6, 1.2, 2.4)  # on either side, from a quick beat to a bar
_CHORD_SECONDS, _KEY_SECONDS = 0.9, 20.0  # how long a chord is listened to, and a key on either side
_SECTION_SECONDS = (3, 8)  # on either side: about a bar, and a phrase
_MAJOR_OR_RELATIVE_MINOR = np.array([2, -1, 1.5, -1, 2, 1, -0.7, 1.8, -0.5, 2, -1, 1])
_SCALES = np.array([np.roll(_MAJOR_OR_RELATIVE_MINOR, tonic) for tonic in range(12)]).T
_NEIGHBOURS = 12  # onsets on either side that set the local register and loudness
_REGISTERS = (0.15, 0.35, 0.6)  # quantiles of the onsets' outer pitches that count as bass, or as tune
_RELEASE_SECONDS = 0.08  # a note that ends this near to an onset gives way to it
_LONGEST_SECONDS = 4.0  # longer notes and waits are all alike
_DRUM_KEYS = {"kick": (35, 36), "snare": (37, 38, 39, 40), "crash": (49, 52, 55, 57)}


@dataclass(frozen=True, eq=False)
class Onsets:
    """Notes in order of time, in seconds. Those struck together share an onset."""

    start: np.ndarray
    length: np.ndarray
    pitch: np.ndarray
    velocity: np.ndarray
    pitched: np.ndarray

    @classmethod
    def of(cls, score: Score) -> "Onsets":
        notes, (start, end) = score.notes, score.seconds
        return cls(start, end - start, notes.pitch, notes.velocity, notes.pitched)

    @cached_property
    def onset(self) -> np.ndarray:
        """(notes,) each note's onset, numbered from 0."""
        return chord_ids(self.start)

    @cached_property
    def first(self) -> np.ndarray:
        """(onsets,) the first note of each."""
        return np.flatnonzero(np.diff(self.onset, prepend=-1))

    @cached_property
    def time(self) -> np.ndarray:
        """(onsets,) the mean start of each one's notes."""
        return self.total(self.start) / np.bincount(self.onset)

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.onset, values)

    def most(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self.first)


def onset_features(onsets: Onsets) -> np.ndarray:
    """(onsets, features) float32, each about 1 in size."""
    held = np.minimum(onsets.length, _LONGEST_SECONDS) * onsets.pitched
    weight = onsets.total(np.sqrt(held + 0.05) * onsets.velocity / 80) ** 0.7
    harmony = _harmony(onsets, held)
    named = _timing(onsets, held) | _register(onsets, held) | _loudness(onsets) | harmony
    named |= _sections(onsets, held) | _drums(onsets)
    low_weight = onsets.total(np.sqrt(held) * (onsets.pitch < np.quantile(onsets.pitch, 0.3))) ** 0.7
    pulse = _pulse(onsets.time, weight)
    slow_pulse = _pulse(onsets.time, low_weight + weight * harmony["chord change over 0.6 s"] ** 2)
    columns = np.array(list(named.values()), np.float32).T
    return np.hstack([columns, pulse.real, np.abs(pulse), slow_pulse.real], dtype=np.float32).clip(-4, 4)


def _log_seconds(seconds: np.ndarray) -> np.ndarray:
    return np.log2(seconds.clip(0, _LONGEST_SECONDS) + 0.04) / 2 + 0.7


def _local_mean(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    window = np.ones(2 * _NEIGHBOURS + 1)
    total, count = (np.convolve(x, window)[_NEIGHBOURS:-_NEIGHBOURS] for x in (values * counted, counted))
    return total / np.maximum(count, 1)


def _timing(onsets: Onsets, held: np.ndarray) -> dict[str, np.ndarray]:
    time = onsets.time
    gap = np.diff(time, prepend=-np.inf, append=np.inf)
    ends = np.sort(onsets.start + onsets.length)
    ended, ending = (np.searchsorted(ends, time + side * _RELEASE_SECONDS) for side in (-1, 1))
    before, after = _log_seconds(gap[:-1]), _log_seconds(gap[1:])
    usual = _local_mean(after, np.ones(len(time)))
    return {
        "wait before": before,
        "wait after": after,
        "wait after, against the wait before": np.tanh(4 * (after - before)),
        "wait after, against the usual": 2 * (after - usual),
        "wait after, in seconds": np.minimum(gap[1:], 2),
        "longest note": _log_seconds(onsets.most(held)),
        "total length": np.log1p(onsets.total(held)),
        "notes": np.log1p(onsets.total(onsets.pitched)),
        "notes released": np.log1p(ending - ended),
        "notes held over": np.log1p(np.maximum(onsets.first - ending, 0)),
    }


def _register(onsets: Onsets, held: np.ndarray) -> dict[str, np.ndarray]:
    has_pitch = onsets.most(onsets.pitched)
    columns = {}
    for side, outwards in (("lowest", 127 - onsets.pitch), ("highest", onsets.pitch)):
        outer = onsets.most(outwards * onsets.pitched)
        is_outer = outwards == outer[onsets.onset]
        columns[f"{side} pitch"] = (outer - 64) / 16 * has_pitch
        columns[f"{side} pitch, against the usual"] = (outer - _local_mean(outer, has_pitch)) / 8 * has_pitch
        columns[f"{side} pitch, against the last"] = np.tanh(np.diff(outer, prepend=outer[0]) / 3)
        columns[f"length of the {side} note"] = _log_seconds(onsets.most(held * is_outer)) * has_pitch
        for share, limit in zip(_REGISTERS, np.quantile(outer, 1 - np.array(_REGISTERS)), strict=True):
            among = np.flatnonzero((outer >= limit) & has_pitch)
            wait = np.zeros(len(outer))
            wait[among] = _log_seconds(np.diff(onsets.time[among], append=np.inf)) + 1.5
            columns[f"wait for the next of the {side} {share:.0%}"] = wait / 2
    return columns


def _loudness(onsets: Onsets) -> dict[str, np.ndarray]:
    loudest = onsets.most(onsets.velocity)
    mean = onsets.total(onsets.velocity) / np.bincount(onsets.onset)
    everywhere = np.ones(len(mean))
    return {
        "loudest note, against the usual": (loudest - _local_mean(loudest, everywhere)) / 12,
        "mean velocity, against the usual": (mean - _local_mean(mean, everywhere)) / 12,
    }


def _harmony(onsets: Onsets, held: np.ndarray) -> dict[str, np.ndarray]:
    """How the pitch classes struck from each onset on differ from those before it, and lie in the key."""
    time, index = onsets.time, np.arange(len(onsets.time))
    # Low notes say more about the chord than the tune's passing notes do.
    weight = np.sqrt(held) * np.interp(onsets.pitch, (40, 80), (2, 0.6))
    struck = np.bincount(onsets.onset * 12 + onsets.pitch % 12, weight, 12 * len(time)).reshape(-1, 12)
    so_far = np.vstack([np.zeros(12), struck.cumsum(0)])

    def before(seconds: float) -> np.ndarray:
        return so_far[:-1] - so_far[np.minimum(np.searchsorted(time, time - seconds), index - 1).clip(0)]

    def after(seconds: float) -> np.ndarray:
        return so_far[np.searchsorted(time, time + seconds)] - so_far[:-1]

    columns, own = {}, _unit(struck)
    for seconds in _HARMONY_SECONDS:
        past, future = _unit(before(seconds)), _unit(after(seconds))
        columns[f"chord change over {seconds} s"] = 1 - np.einsum("ij,ij->i", past, future)
        columns[f"belongs to the next {seconds} s"] = 2 * np.einsum("ij,ij->i", own, future - past)

    # Phrases and bars tend to start on some chords of the key, and to pass through others.
    tonic = ((before(_KEY_SECONDS) + after(_KEY_SECONDS)) @ _SCALES).argmax(1)
    in_key = (tonic[:, None] + np.arange(12)) % 12
    chord = np.take_along_axis(_unit(after(_CHORD_SECONDS)), in_key, axis=1)
    lowest = 127 - onsets.most((127 - onsets.pitch) * onsets.pitched)
    bass = (in_key == lowest[:, None] % 12) * np.interp(lowest, (48, 72, 127), (2, 0.3, 0))[:, None]
    for degree in range(12):
        columns[f"chord has the tonic + {degree}"] = 2 * chord[:, degree]
        columns[f"lowest note is the tonic + {degree}"] = bass[:, degree]
    return columns


def _unit(chroma: np.ndarray) -> np.ndarray:
    chroma = chroma.astype(np.float32)
    return chroma / np.sqrt(np.einsum("ij,ij->i", chroma, chroma) + 1e-6)[:, None]


def _sections(onsets: Onsets, held: np.ndarray) -> dict[str, np.ndarray]:
    """How the texture changes at each onset, as it does where a section or a phrase starts."""
    time = onsets.time
    high = onsets.pitched & (onsets.pitch > np.quantile(onsets.pitch, 1 - _REGISTERS[1]))
    amounts = {
        "loudness": (onsets.velocity / 80) ** 2,
        "sound": held,
        "high notes": high,
        "drums": ~onsets.pitched,
    }
    columns = {}
    for seconds in _SECTION_SECONDS:
        start, stop = np.searchsorted(time, [time - seconds, time + seconds])
        for name, amount in amounts.items():
            so_far = np.append(0, onsets.total(amount).cumsum())
            past, future = so_far[:-1] - so_far[start], so_far[stop] - so_far[:-1]
            columns[f"more {name} in the next {seconds} s"] = 3 * (future - past) / (future + past + 1)
    return columns


def _drums(onsets: Onsets) -> dict[str, np.ndarray]:
    drum = ~onsets.pitched
    kinds = {name: onsets.most(drum & np.isin(onsets.pitch, keys)) for name, keys in _DRUM_KEYS.items()}
    return kinds | {"any drum": onsets.most(drum)}


def _pulse(time: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """(onsets, periods) the local Fourier coefficient of the weights, real for an onset on the pulse."""
    angle = (2 * np.pi * (time[:, None] / PULSE_PERIODS % 1)).astype(np.float32)
    phase = np.cos(angle) + 1j * np.sin(angle)
    so_far = np.vstack([np.zeros(len(PULSE_PERIODS)), np.cumsum(weight[:, None] * phase, axis=0)])
    weight_so_far = np.append(0, np.cumsum(weight))
    reach = (_PULSE_CYCLES + 0.5) * PULSE_PERIODS[:, None]
    start, stop = (np.searchsorted(time, time + side * reach).T for side in (-1, 1))
    period = np.arange(len(PULSE_PERIODS))
    around = (so_far[stop, period] - so_far[start, period]) * phase.conj()
    return 3 * around / (weight_so_far[stop] - weight_so_far[start] + 1e-3)
