"""Which notes `extract` takes, and at what pitch it writes each."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from melodicity.analysis import Analysis
from melodicity.formats.transposition import Transposition
from melodicity.outputs.extract import octaves
from melodicity.outputs.extract.karaoke import interludes, singer_and_doublings
from melodicity.outputs.extract.line import single_line
from melodicity.outputs.options import ExtractOptions, pitch_range
from melodicity.score import NO_SPELLING, Role, Score

_FIRST_SOUND_EFFECT = 120  # General MIDI program


@dataclass(frozen=True, eq=False)
class Arrangement:
    """An analysis under the user's options. Arrays are by row of `Score.notes`, in written order."""

    analysis: Analysis
    options: ExtractOptions

    @property
    def score(self) -> Score:
        return self.analysis.score

    @cached_property
    def melody(self) -> np.ndarray:
        """The tune, without its doublings."""
        melody = self.analysis.note_roles == Role.MELODY
        return melody & ~interludes(self.analysis) if self.options.karaoke else melody

    @cached_property
    def taken(self) -> np.ndarray:
        """The notes that leave the rest."""
        if self.options.karaoke:
            return singer_and_doublings(self.analysis)
        return self.melody | ((self.analysis.note_roles == Role.DOUBLING) & self.options.with_doublings)

    @cached_property
    def line(self) -> np.ndarray:
        """The rows of the tune, one note at a time."""
        return single_line(self.score, self.melody)

    @cached_property
    def transposition(self) -> Transposition:
        return Transposition.of(int(self.options.transpose), self.score.bars)

    @cached_property
    def is_transposed(self) -> np.ndarray:
        """Drums stay on their keys, as do the notes that switch a sampler's sounds."""
        notes = self.score.notes
        is_switch = (self.analysis.note_roles == Role.EFFECT) & (notes.program < _FIRST_SOUND_EFFECT)
        return notes.pitched & ~is_switch

    def semitones(self, *, for_one_player: bool = False) -> np.ndarray:
        """How far each note moves: by the transposition, and the taken notes by octaves too.

        `for_one_player` brings the tune's other instruments into the register of the main one.
        """
        score = self.score
        pitch = score.notes.pitch + self.transposition.semitones * self.is_transposed
        if for_one_player:
            pitch[self.line] += 12 * octaves.into_one_register(score, self.line)
        if self.options.range is not None:
            folded = self.taken & score.notes.pitched
            pitch[folded] += 12 * octaves.into_range(
                score, pitch, self.line, np.flatnonzero(folded), *pitch_range(self.options.range)
            )
        beyond_midi = np.minimum(pitch, 0) // 12 - np.minimum(127 - pitch, 0) // 12
        return pitch - 12 * beyond_midi - score.notes.pitch


def moved(score: Score, semitones: np.ndarray, transposition: Transposition) -> Score:
    """The score with each note moved, and its spellings, keys and chord symbols transposed.

    Each entry of `semitones` is the transposition's, give or take octaves.
    """
    notes, bars = score.notes, score.bars
    fifths = np.array([transposition.fifths_in(key) for key in bars.key.tolist()])
    # A fifth is 7 semitones and 4 steps, and an octave is 12 and 7.
    note_fifths = fifths[bars.at(notes.onset)]
    steps = 4 * note_fifths + 7 * ((semitones - 7 * note_fifths) // 12)
    diatonic = np.where(notes.diatonic == NO_SPELLING, NO_SPELLING, notes.diatonic + steps)
    keys = bars.key[bars.at(np.array([chord.onset for chord in score.chords]))].tolist()
    chords = tuple(
        chord._replace(
            root=None if chord.root is None else transposition.chord_note(chord.root, key),
            bass=None if chord.bass is None else transposition.chord_note(chord.bass, key),
        )
        for chord, key in zip(score.chords, keys, strict=True)
    )
    # MIDI that says C major throughout gives no key, and still gives none when transposed.
    has_key = score.engraved or bars.key.any()
    return replace(
        score,
        notes=replace(notes, pitch=notes.pitch + semitones, diatonic=diatonic),
        bars=replace(bars, key=bars.key + fifths * has_key),
        chords=chords,
    )
