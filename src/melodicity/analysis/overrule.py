"""A method's answer, made to obey what a user says, and filled in around it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from melodicity.analysis.answer import Answer
from melodicity.analysis.doublings import doublings
from melodicity.analysis.named_line import line_within
from melodicity.formats.labels.marks import BY_NOTE, INTERLUDE, OPEN, UNSAID, Marks, is_lead
from melodicity.methods import Prediction
from melodicity.score import MELODIC_LAYER, SILENT, Role
from melodicity.score.arrays import group_sizes
from melodicity.score.lines import find_chords
from melodicity.score.overlap import sounds_with

_SHORTEST_REST = 4.0  # quarter notes; in a shorter rest of the named part, nothing else takes the lead
_FEWEST_NOTES = 3  # in an interlude
_LEAST_CHANCE = 0.5  # of the best line in a named part, however unlikely the method found it
_CONTEXT = 8  # bars on either side that the method hears when it looks for another melody


class Overruling:
    """The steps from a method's answer and a user's marks to the answer that obeys them."""

    def __init__(self, answer: Answer, marks: Marks) -> None:
        self.answer, self.marks, self.score = answer, marks, answer.score
        self.found, self.notes, self.bar = answer.prediction, answer.score.notes, marks.note_bar
        self.was_melody = answer.note_roles == Role.MELODY
        labels = marks.labels
        self.is_lead = is_lead(labels) & self.notes.pitched & ~marks.outranked
        self.has_other_role = (labels != UNSAID) & (labels != OPEN) & ~is_lead(labels)
        self.is_open = ~self.is_lead & ~self.has_other_role & self.notes.pitched

        # Each step below adds to these.
        self.melody = self.is_lead & (marks.levels == BY_NOTE)
        self.certain = self.melody.copy()
        self.interlude = labels == INTERLUDE
        self.probability = np.where(self.is_open, self.found.probability, self.melody.astype(float))
        self._take_named_lines()
        self.named = self.melody.copy()
        self._keep_old_melody()
        self._replace_refused_melody()

    def _rerun(self, rows: np.ndarray) -> Prediction:
        seen = self.score.blind() if self.answer.blind else self.score
        return self.answer.method.predict(seen.select(rows))

    def _take_named_lines(self) -> None:
        in_spans = self.is_lead & (self.marks.levels != BY_NOTE)
        for part in np.unique(self.notes.part[in_spans]):
            rows = np.flatnonzero(in_spans & (self.notes.part == part))
            line, chance = line_within(self.answer, rows, self._rerun)
            self.melody[line], self.certain[line] = True, chance is None
            self.probability[line] = 1 if chance is None else np.maximum(chance, _LEAST_CHANCE)

    def _keep_old_melody(self) -> None:
        """It stays where the user's melody leaves room: as interludes, if that is a whole part."""
        marks = self.marks
        labelled_bars = np.flatnonzero(is_lead(marks.of_bar).any(axis=(1, 2)))
        kept = self.was_melody & self.is_open & ~np.isin(self.bar, labelled_bars)
        kept[kept] = ~sounds_with(self.score, kept, self.named)
        kept[kept] = ~self._hides(kept)
        self.interlude[kept] = self.answer.interlude[kept]
        under_whole_part = ((marks.of_part == Role.MELODY) & (marks.of_bar == UNSAID)).any(axis=(1, 2))
        rows = np.flatnonzero(kept & under_whole_part[self.bar])
        if len(rows) and self.named.any():
            kept[rows], self.interlude[rows] = self._leads_in_a_rest(rows), True
        self.melody |= kept

    def _hides(self, rows: np.ndarray) -> np.ndarray:
        """For each of `rows`, whether a note that the user singled out starts while it sounds."""
        onsets = self.notes.onset[self.certain & (self.marks.levels == BY_NOTE) & ~self.was_melody]
        start, length = self.notes.onset[rows], self.notes.duration[rows]
        return np.searchsorted(onsets, start + length / 2) > np.searchsorted(onsets, start)

    def _leads_in_a_rest(self, rows: np.ndarray) -> np.ndarray:
        """For each of `rows`, whether it belongs to a real line in a long rest of the named melody."""
        named = self.notes[self.named]
        rest = np.searchsorted(named.onset, self.notes.onset[rows], side="right")
        lengths = np.append(named.onset, np.inf) - np.append(-np.inf, np.maximum.accumulate(named.end))
        is_line = (lengths[rest] >= _SHORTEST_REST) & (group_sizes(rest) >= _FEWEST_NOTES)
        return is_line | self.answer.interlude[rows]

    def _replace_refused_melody(self) -> None:
        """Where bars were taken from the melody and none was named, the method looks among what is left."""
        refused = self.was_melody & self.has_other_role & (self.marks.levels != BY_NOTE)
        is_empty = np.bincount(self.bar[refused], minlength=len(self.score.bars)) > 0
        is_empty[self.bar[self.named]] = False
        is_empty &= ~is_lead(self.marks.cells).any(axis=(1, 2))
        candidates = self.is_open & is_empty[self.bar]
        if not candidates.any():
            return
        is_near = np.convolve(is_empty, np.ones(2 * _CONTEXT + 1))[_CONTEXT:-_CONTEXT] > 0
        rows = np.flatnonzero((self.is_open | self.melody) & is_near[self.bar])
        again = self._rerun(rows)
        taken = (again.roles == Role.MELODY) & candidates[rows] & ~sounds_with(self.score, rows, self.melody)
        self.melody[rows[taken]] = True
        self.interlude[rows[taken]] = False if again.interlude is None else again.interlude[taken]
        self.probability[rows[candidates[rows]]] = again.probability[candidates[rows]]

    @cached_property
    def roles(self) -> np.ndarray:
        score, roles = self.score, self.found.roles.copy()
        is_free = ~self.melody & ~self.has_other_role & self.notes.pitched
        gained, lost = self.melody & ~self.was_melody, self.was_melody & ~self.melody

        may_double = is_free & np.isin(self.bar, self.bar[gained | lost])
        doubles = doublings(score, self.melody, may_double & ~np.isin(roles, (Role.BASS, Role.EFFECT)))

        # The old melody doubles the new one, or goes on as a second line, or was never a line at all.
        # Its own doublings go with it.
        answers = lost & is_free & ~doubles & ~np.isin(self._cell, self._cell[self.named])
        answers[answers] = sounds_with(score, answers, self.named & (self.marks.levels != BY_NOTE))
        followers = np.flatnonzero(is_free & (roles == Role.DOUBLING))
        for role, old in (
            (Role.ACCOMPANIMENT, lost),
            (Role.COUNTERMELODY, answers),
            (Role.DOUBLING, lost & doubles),
        ):
            roles[old] = roles[followers[sounds_with(score, followers, old)]] = role

        # What lies under the line in a named part accompanies it, unless the part sings in two voices.
        is_under = is_free & self.is_lead & np.isin(self._cell, self._cell[gained])
        roles[is_under & (roles < len(MELODIC_LAYER))] = Role.ACCOMPANIMENT
        roles[doubles | self._second_voices()] = Role.DOUBLING
        roles[self.melody] = Role.MELODY
        roles[self.has_other_role] = self.marks.labels[self.has_other_role]
        return roles

    def _second_voices(self) -> np.ndarray:
        """(notes,) the lower notes of a named part that is a plain line, at times in two voices."""
        chords = find_chords(self.score, np.flatnonzero(self.is_lead & (self.notes.duration > 0)))
        is_pair = (chords.size == 2) & self.certain[chords.top]
        found = np.zeros(len(self.notes), bool)
        found[chords.rows] = is_pair[chords.chord]
        return found & (self.found.roles != Role.EFFECT)

    @cached_property
    def _cell(self) -> np.ndarray:
        """(notes,) a number for each part-bar."""
        return self.bar * len(self.score.parts) + self.notes.part

    def prediction(self) -> Prediction:
        beside_named = np.zeros(len(self.notes), bool)
        beside_named[~self.melody] = sounds_with(self.score, ~self.melody, self.named)
        is_ruled_out = ~self.melody & (self.was_melody | beside_named)
        return replace(
            self.found,
            roles=self.roles,
            probability=np.where(is_ruled_out, 0.0, self.probability),
            part_probability=self._part_probability(),
            interlude=self.interlude & self.melody,
            confidence=self._confidence(),
        )

    def _confidence(self) -> float | None:
        """Notes that the user has settled are right, and the method is as sure of the others as it was."""
        if self.found.confidence is None:
            return None
        is_all_said = not self.is_open.any() and not self.melody.any()
        settled = self.certain.sum() / self.melody.sum() if self.melody.any() else is_all_said
        return float(settled + (1 - settled) * self.found.confidence)

    def _part_probability(self) -> np.ndarray:
        """The method's belief counts for as much of the tune as is still its own."""
        part, count = self.notes.part, len(self.score.parts)
        tune = self.melody & ~self.interlude
        may_lead = np.bincount(part[self.is_open | tune], minlength=count) > 0
        believed = self.found.part_probability * may_lead
        if not tune.any():
            return believed * (not self.answer.has_tune)
        notes, time = (np.bincount(part[tune], w, count) for w in (None, self.notes.duration[tune]))
        main = self.answer.main_part
        if main is None or not notes[main] or (notes[main] < notes.max() and time[main] < time.max()):
            main = int(notes.argmax())
        # The new main part is as likely as its notes are, on average, to be the melody.
        if main != self.answer.main_part:
            believed[self.answer.main_part] *= notes[self.answer.main_part] / notes[main]
            believed[main] = self.probability[tune & (part == main)].mean()
        said = (self.named & tune).sum() / tune.sum()
        chance = (1 - said) * believed + said * np.minimum(notes / notes[main], 1)
        chance[main] = max(chance[main], np.finfo(float).tiny)
        return np.where(np.arange(count) == main, chance, np.minimum(chance, np.nextafter(chance[main], 0)))


def stated_bar_roles(roles: np.ndarray, marks: Marks, note_roles: np.ndarray) -> np.ndarray:
    """(bars, parts) `roles`, but as the user gave them, whatever held or accompanying notes fill the bar."""
    part, bar = marks.score.notes.part, marks.note_bar

    def any_note(rows: np.ndarray) -> np.ndarray:
        found = np.zeros(roles.shape, bool)
        found[bar[rows], part[rows]] = True
        return found

    label = marks.of_bar[..., 0]
    is_stated = (marks.of_bar == label[..., None]).all(2) & (label != UNSAID) & (label != OPEN)
    stated = np.where(is_stated, np.where(label == INTERLUDE, Role.MELODY, label), roles)
    is_named, is_melody = is_lead(marks.labels), note_roles == Role.MELODY
    stated[any_note(is_named & is_melody) & any_note(is_named & ~is_melody)] = Role.MELODY
    is_narrower = (marks.levels == BY_NOTE) | marks.outranked | (is_named & ~marks.score.notes.pitched)
    return np.where((roles == SILENT) | any_note(is_narrower), roles, stated).astype(np.int8)
