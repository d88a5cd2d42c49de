"""Whether a MIDI file's own beats and bars fit its notes. Every file is asked, so all of this is cheap."""

from enum import Enum, auto

import numpy as np

from melodicity.score import Score

SIXTEENTH = 0.25
_SAMPLE = 600  # notes, spread over the piece
_STEPS = 96  # in a quarter note, for the histogram of where notes fall
_DIVISIONS = np.array([1, 2, 3, 4, 6, 8])  # of a quarter note
_WAVES = np.exp(2j * np.pi * np.outer(_DIVISIONS, np.arange(_STEPS)) / _STEPS)
_LAGS = np.array([0.09, 0.06, 0.03, 0.03, 0.012, 0.012])
"""Quarter notes by which a band may play before or behind each division. With more, anything would match."""
_EXACT = 0.8  # a coherence that counts however few the notes are
_PULSE = 0.12  # the least coherence, from 0 to 1, of notes with the quarters or eighths that they follow
_SUBDIVIDED = 0.4  # the same for a finer division
_DOTTED = 0.25  # how much more they must follow dotted quarters than quarters, to doubt the beat
_BY_CHANCE = 3.0  # over the root of the number of onsets: a coherence that free playing hardly reaches
_DEFAULT_QPM = 120
_HEAVIER = 0.8  # the weight of another place in the bar, against that of the first, which raises a doubt
_HEAVIER_WITH_DRUMS = 1.6  # a backbeat is heavy, and drums are nearly always sequenced in the right bars
_PITCH_WEIGHT = 2 ** (-np.arange(128).clip(40, 72) / 8)  # one bass note outweighs the chord above it
_WALTZ = 1.5  # how much more the weight must vary over three beats than over four


class Fit(Enum):
    ON_THE_BEAT = auto()
    """The notes follow the file's beats."""
    ON_SUBDIVISIONS = auto()
    """They follow its subdivisions, but perhaps by chance: its tempo or metre may be only the default."""
    OFF = auto()
    NO_METRE = auto()
    """The file is in 1/4 throughout, as some programs write music that they have not barred."""


def grid_fit(score: Score) -> Fit:
    """Judged by the Fourier coefficients of where in the quarter note the notes start."""
    notes, bars = score.notes, score.bars
    if bars.numerator.max() == 1 and bars.denominator[0] == 4:
        return Fit.NO_METRE
    sample = slice(None, None, len(notes) // _SAMPLE + 1)
    onset, weight = notes.onset[sample], notes.duration[sample].clip(SIXTEENTH, 1)
    step = np.rint((onset - bars.downbeat[bars.at(onset)]) * _STEPS).astype(int) % _STEPS
    coefficient = _WAVES @ np.bincount(step, weight, _STEPS) / weight.sum()
    lag = np.abs(np.angle(coefficient)) / (2 * np.pi * _DIVISIONS)
    coherence = np.abs(coefficient) * (lag <= _LAGS)
    by_chance = min(_BY_CHANCE / np.sqrt(np.count_nonzero(np.diff(onset) > _LAGS[0]) + 1), _EXACT)
    if coherence.max() < by_chance:
        return Fit.OFF
    if may_be_default_metre(score):  # such as a jig, or 80 beats a minute in a file that says 120
        dotted = abs(np.exp(2j * np.pi / 1.5 * onset) @ weight) / weight.sum()
        if dotted > coherence[0] + _DOTTED:
            return Fit.ON_SUBDIVISIONS
    if coherence[:2].max() >= _PULSE:
        return Fit.ON_THE_BEAT
    if coherence.max() < _SUBDIVIDED:
        return Fit.OFF
    is_default = len(score.tempo.qpm) == 1 and abs(score.tempo.qpm[0] - _DEFAULT_QPM) < 0.01
    return Fit.ON_SUBDIVISIONS if is_default else Fit.ON_THE_BEAT


def bar_lines_in_doubt(score: Score) -> bool:
    """Whether long, low notes gather elsewhere than on the bar lines of a file whose beats fit."""
    notes, bars = score.notes, score.bars
    length = bars.duration[0]
    slots = round(length / SIXTEENTH)
    if np.ptp(bars.duration) > 1e-6 or slots < 4 or abs(slots * SIXTEENTH - length) > 1e-6:
        return False  # whoever wrote a change of metre, or an upbeat bar, has seen to the bar lines
    slot = (notes.onset / SIXTEENTH + 0.5).astype(int)
    weight = np.minimum(notes.duration, length) * notes.pitched * _PITCH_WEIGHT[notes.pitch]
    in_three_bars = np.bincount(slot % (3 * slots), weight, 3 * slots)
    in_bar = in_three_bars.reshape(3, slots).sum(0)
    if may_be_default_metre(score):
        in_waltz = in_three_bars[::4].reshape(4, 3).mean(0)
        if in_waltz.max() > _WALTZ * in_bar.max() / 3:
            return True
    # Whoever left an empty bar to count in knew where the bar lines were, unless the beats are off too.
    counted_in = notes.onset[0] > length - SIXTEENTH / 2
    rivals = in_bar[np.arange(slots) % 4 > 0] if counted_in else in_bar
    # A band often strikes the first chord of a bar an eighth early.
    own = in_bar[0] + in_bar[-2] * (notes.onset[0] < SIXTEENTH or counted_in)
    return bool(rivals.max() > (_HEAVIER if notes.pitched.all() else _HEAVIER_WITH_DRUMS) * own)


def may_be_default_metre(score: Score) -> bool:
    """A file that gives no metre is in 4/4, and so are most whose maker never set one."""
    return (score.bars.numerator[0], score.bars.denominator[0]) == (4, 4)


def share_on_beats(score: Score, times: np.ndarray) -> float:
    """How many of `times`, in quarter notes, fall on the file's beats or its quarter notes."""
    bars = score.bars
    bar = bars.at(times)
    within = times - bars.downbeat[bar]
    distance = np.minimum(*(np.abs((within + beat / 2) % beat - beat / 2) for beat in (bars.beat[bar], 1)))
    return float(np.mean(distance < 1.5 * _LAGS[0]))
