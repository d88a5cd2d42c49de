"""Parts that double another: the same line in unison, octaves or parallel intervals, or as its echo."""

import numpy as np

from melodicity.theory.phrases import TopLines

_TOGETHER = 0.07  # seconds; two players, or two takes, are looser than the notes of one chord
_ECHO_DELAYS = (0.12, 0.24, 0.36)  # seconds; with the tolerance they cover every delay up to 0.43
_LEAST_SHARE = 0.7  # of its moves; a second voice leaves the tune now and then, at cadences above all
_LEAST_MOVES = 4  # fewer can agree by chance


def doubling_parts(lines: TopLines, melody: int, parts: int) -> np.ndarray:
    """(parts,) whether each part doubles the part `melody`.

    A part doubles when most of the moves that it makes while the melody sounds are the melody's own. So
    it may rest, or play on alone, but chords that merely contain the melody's notes do not count.
    """
    tune = np.flatnonzero(lines.part == melody)
    if len(tune) < 2:
        return np.zeros(parts, bool)
    start = lines.start[tune]
    move = np.flatnonzero((lines.step != 0) & (lines.part != melody))
    latest = np.searchsorted(start, lines.start[move] + _TOGETHER) - 1
    move = move[
        (latest >= 0) & (lines.goes_on[tune[latest]] | (lines.start[move] < lines.stop[tune[latest]]))
    ]
    part, step = lines.part[move], lines.step[move]
    moves = np.bincount(part, minlength=parts)
    halfway = (start[1:] + start[:-1]) / 2

    followed = np.zeros(parts)
    for delay in (0, *_ECHO_DELAYS):
        time, next_time = lines.start[move] - delay, lines.start[move + 1] - delay
        facing = tune[np.minimum(np.searchsorted(halfway, time), len(tune) - 2)]
        in_time = (
            np.maximum(abs(lines.start[facing] - time), abs(lines.start[facing + 1] - next_time)) <= _TOGETHER
        )
        if delay:
            alike = (step == lines.step[facing]) & ((lines.pitch[move] - lines.pitch[facing]) % 12 == 0)
        else:  # Parallel thirds and sixths change between major and minor.
            alike = (abs(step - lines.step[facing]) <= 1) & (step * lines.step[facing] > 0)
        followed = np.maximum(followed, np.bincount(part, in_time & alike, parts))
    return (followed >= _LEAST_SHARE * moves) & (followed >= _LEAST_MOVES)
