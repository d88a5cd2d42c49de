"""The singer, and what doubles the singer.

A backing is spoilt by a few notes of the tune that were left in, far more than an analysis is by a few that
it missed. So the roles are only the start: copies of the singer are also looked for note by note, and a
part that does little but sing is taken whole.
"""

import numpy as np

from melodicity.analysis import Analysis
from melodicity.score import Role, Score
from melodicity.score.lines import find_chords

_TOGETHER = 0.07  # seconds; two tracks are played more loosely than the notes of one chord
_ECHO_DELAYS = np.linspace(0.1, 1, 10)  # seconds; with the tolerance, they cover every delay up to 1
_RUN = 10  # notes of a part that are judged together: a phrase or two
_RUN_MATCHES = 9  # of those, how many must be the singer's for them to be a copy
_RUN_PITCHES = 3  # and how many different pitches, since any part may repeat the singer's one or two
_SUNG_SHARE = 0.6  # of a part's notes that must be the singer's or copies for it to be a voice
_NEAR = 4.0  # quarter notes from the singer beyond which nothing doubles the singer
_MEANWHILE = 1.0  # quarter notes between onsets within which two parts play at the same time
_SAME_NOTE = 0.25  # quarter notes between the onsets of one note of the tune in two parts
_BREAK = 2.0  # quarter notes from a part's nearest sung note, beyond which it has stopped singing


def interludes(analysis: Analysis) -> np.ndarray:
    """(notes,) the melody that is not the singer's.

    With a method that marks no interludes, the singer is the main part, and they are where it rests.
    """
    if analysis.prediction.interlude is not None:
        return analysis.interlude
    score, roles = analysis.score, analysis.note_roles
    sung = (score.notes.part == analysis.main_part) & np.isin(roles, (Role.MELODY, Role.DOUBLING))
    return (roles == Role.MELODY) & (_distance(score, sung) > _SAME_NOTE) & sung.any()


def singer_and_doublings(analysis: Analysis) -> np.ndarray:
    """(notes,) what a karaoke backing leaves out. Interludes and their doublings stay in."""
    score, roles, interlude = analysis.score, analysis.note_roles, interludes(analysis)
    singer = (roles == Role.MELODY) & ~interlude
    if not singer.any():
        return singer
    from_singer = _distance(score, singer)
    with_singer = (from_singer <= _NEAR) & (from_singer <= _distance(score, interlude))
    taken = singer | ((roles == Role.DOUBLING) & with_singer)
    is_open = score.notes.pitched & ~interlude & (roles != Role.BASS) & ~analysis.is_corrected
    taken |= is_open & _copies(score, singer)
    main = np.bincount(score.notes.part[singer]).argmax()
    for part in _voices(score, taken, interlude):
        own = score.notes.part == part
        # While another part has the tune, this one may really accompany it, as in a quartet.
        accompanies = (from_singer <= _MEANWHILE) & (_distance(score, taken & own) > _BREAK)
        taken |= own & is_open & ~accompanies & (with_singer | (part == main))
    return taken


def _distance(score: Score, chosen: np.ndarray) -> np.ndarray:
    """(notes,) quarter notes from each onset to the nearest onset of a note in `chosen`."""
    onset = score.notes.onset
    times = np.concatenate(([-np.inf], onset[chosen], [np.inf]))
    following = np.searchsorted(times, onset)
    return np.minimum(times[following] - onset, onset - times[following - 1])


def _copies(score: Score, singer: np.ndarray) -> np.ndarray:
    """(notes,) the runs in which the top of another part plays the singer's notes, with it or as an echo."""
    notes, seconds = score.notes, score.seconds[0]
    tops = find_chords(score, np.flatnonzero(notes.pitched & (notes.duration > 0))).top
    tops = tops[~singer[tops]]
    copies = np.zeros(len(notes), bool)
    if len(tops) < _RUN:
        return copies
    # The twelve pitch classes are laid end to end, so that one search finds a note in time and in pitch.
    moment = notes.pitch % 12 * (seconds.max() + 10) + seconds
    sung = np.append(np.sort(moment[singer]), np.inf)
    runs = np.lib.stride_tricks.sliding_window_view(np.arange(len(tops)), _RUN)
    in_one_part = notes.part[tops[runs[:, 0]]] == notes.part[tops[runs[:, -1]]]
    for delay in (0, *_ECHO_DELAYS):
        wanted = moment[tops] - delay
        matches = sung[np.searchsorted(sung, wanted - _TOGETHER)] <= wanted + _TOGETHER
        found = runs[in_one_part & (np.convolve(matches, np.ones(_RUN, int), "valid") >= _RUN_MATCHES)]
        pitches = np.count_nonzero(np.diff(np.sort(notes.pitch[tops[found]] % 12)), axis=1) + 1
        found = found[pitches >= _RUN_PITCHES].ravel()
        copies[tops[found[matches[found]]]] = True
    return copies


def _voices(score: Score, taken: np.ndarray, interlude: np.ndarray) -> np.ndarray:
    """The parts that do little but sing. Of only two, one may be a right hand, with chords to keep."""
    part, parts = score.notes.part, len(score.parts)
    share = np.bincount(part, taken, parts) / np.maximum(np.bincount(part, ~interlude, parts), 1)
    return np.flatnonzero((share >= _SUNG_SHARE) & (score.has_pitch.sum() > 2))
