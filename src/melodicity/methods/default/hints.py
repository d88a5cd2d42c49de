"""What part names and lyrics suggest, as logits that are added to the network's and that it can outweigh."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from melodicity.score import Score
from melodicity.score.instruments import PROGRAM_NAMES

NAME_WEIGHT = 3.0
LYRIC_WEIGHT = 4.0
"""Logits for a part that is called the melody, and for one that sings the lyrics. They are set by hand, since
the band labels come from the same names and lyrics."""
_FEWEST_SYLLABLES, _FEWEST_MIDI_SYLLABLES = 4, 8
"""Fewer are a direction or a title, not a song."""
_ON_TIME = 0.125
"""Quarter notes between a syllable and its note."""
_CHANCE_MATCH, _SURE_MATCH = 0.45, 0.8
"""The F1 of a part's notes against the syllables: a busy accompaniment's, and a singer's."""

# The first pattern that matches decides, so "backing vocals" is not taken for the singer.
_NAME_HINTS = [
    (re.compile(pattern), weight)
    for pattern, weight in (
        (
            r"back|\bb\.? ?vo[cx]|\bbg?vs?\b|harmon(y|ie|ia)|armoni|counter|contre.?chant|contro?a?canto"
            r"|gegen|\b(2nd|second|zweite|seconda|segunda) ?(vo|mel|stimme)|a[ck]k?c?omp|begleit"
            r"|\bch?ori\b|\bcoros\b|chords|akkord|accordi\b|acordes|\becho\b|descant"
            r"|伴奏|和声|コーラス|ハモ|аккомп",
            -0.7,
        ),
        (r"lead ?(g|syn)|(guitar|gtr|synth?) ?lead|synth? ?vo|solo ?vox|(oo|aa)hs?\b", 0),
        (
            r"melod|\bmelo?\b|\btune\b|vocal|vokal|\bvo[cx]s?\b|\bvoice\b|\bvoix\b|\bvoce\b|\bvoz\b|gesang|singstimme"
            r"|\bsinger|\bcanto\b|\bchant\b|\bzang|\bsang\b|\blaulu|wokal|メロ|ホーカル|ウォーカル|旋律|歌|멜로디|мелоди|вокал|голос",
            1,
        ),
        (r"\blead\b|\bsolo\b|\btheme?a?\b|\btema\b|sopran|\bcantus\b", 0.4),
        (r"\bbass[oe]?\b|\bbajo\b|\bbaixo\b|\bbas\b|rhythm|\bpad\b|left hand|ヘース|\bбас\b", -0.7),
    )
]
# A sound such as "Voice Oohs" or "Lead 1 (square)" says nothing that the network has not seen.
_SOUNDS = {name.casefold() for name in PROGRAM_NAMES}


class Hints(NamedTuple):
    names: np.ndarray
    lyrics: np.ndarray
    """Both (parts,)."""

    @property
    def total(self) -> np.ndarray:
        return self.names + self.lyrics


def hints(score: Score) -> Hints:
    names = np.array([_name_hint(part.name) for part in score.parts])
    return Hints(NAME_WEIGHT * names, LYRIC_WEIGHT * _sung(score))


def _name_hint(name: str) -> float:
    if name.casefold() in _SOUNDS:
        return 0
    # Accents go, and so do the marks that voice Japanese kana.
    letters = (letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    plain = re.sub(r"_|(?<=[a-z])(?=[A-Z\d])", " ", unicodedata.normalize("NFC", "".join(letters))).casefold()
    return next((weight for pattern, weight in _NAME_HINTS if pattern.search(plain)), 0)


def _sung(score: Score) -> np.ndarray:
    """(parts,) from 0 to 1, how clearly each part sings the lyrics."""
    parts, notes = len(score.parts), score.notes
    owners = [lyric.part for lyric in score.lyrics if lyric.part is not None]
    if owners:
        syllables = np.bincount(owners, minlength=parts)
        # A hymn prints the words under one staff and all sing them.
        return np.where(syllables >= _FEWEST_SYLLABLES, syllables / syllables.max(), 0)
    times = np.unique([lyric.onset for lyric in score.lyrics])
    if len(times) < _FEWEST_MIDI_SYLLABLES:
        return np.zeros(parts)
    # In MIDI, the singer is the part that has a note for each syllable and few notes besides.
    nearest = np.searchsorted((times[1:] + times[:-1]) / 2, notes.onset)
    on_time = notes.pitched & (np.abs(notes.onset - times[nearest]) <= _ON_TIME)
    met = np.bincount(
        np.unique((notes.part.astype(int) * len(times) + nearest)[on_time]) // len(times), minlength=parts
    )
    match = 2 * met / (len(times) + np.bincount(notes.part, minlength=parts))
    return ((match - _CHANCE_MATCH) / (_SURE_MATCH - _CHANCE_MATCH)).clip(0, 1)
