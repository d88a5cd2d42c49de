"""Models of format version 1, which users have trained and which must keep their probabilities.

They name no inputs, read absolute loudness, take fast runs for chords, and know nothing of interludes.
"""

import numpy as np

from melodicity.methods.default.features.chords import Figures
from melodicity.methods.default.features.columns import Columns
from melodicity.methods.default.features.layout import Layout, lay_out, readable_rows
from melodicity.methods.default.features.parts import compared
from melodicity.methods.default.inference import MELODY_COLUMN, Network, softmax
from melodicity.methods.default.inputs import InputNames, overlaps
from melodicity.methods.model_file import Model
from melodicity.score import Score
from melodicity.score.arrays import group_max, group_mean

_NOTES = """
    pitch pitch_in_piece pitch_in_part pitch_over_top_before pitch_over_top_after pitch_class_use
    seconds quarter_notes length_in_part length_in_moment articulation slurred bent
    velocity level_in_piece level_in_column velocity_in_part velocity_in_chord
    tops_chord bottoms_chord depth_in_chord chord_size gap_above gap_below lateness_in_chord
    off_grid accent_in_1_quarters accent_in_3_quarters accent_in_4_quarters on_downbeat on_beat place_in_bar
    highest_sounding lowest_sounding pitches_above pitches_below distance_to_highest distance_to_lowest
    moments_held highest_struck
    unison_size octaves_doubled_above octaves_doubled_below level_under_unison first_of_unison_in_score
    opens_part closes_part same_value_as_before same_pitch_2_before same_pitch_2_after same_pitch_4_before
    repeat_after step_after third_after interval_after wait_after rest_after overlap_after
    repeat_before step_before third_before interval_before wait_before rest_before overlap_before
    shape_count shape_share shape_count_in_other_parts rhythm_share phrase_count time_since_shape shape_is_new
    parts_striking share_in_same_rhythm parts_in_same_direction tops_same_direction parts_with_same_shape
"""
_CELLS = """
    opens_part closes_part silence_before silence_after only_held chords notes chords_in_column parts_sounding
    time_since_start time_to_end
"""
_TRAITS = """
    height pitch_spread level volume monophony chords presence steps repeated_notes shape_variety
    rhythm_variety shapes rhythms breaths centred bends
"""
_PARTS = """
    part_count level_spread has_panning entry engraved first_in_score second_in_score place_in_score
    first_of_instrument second_of_instrument parts_below_in_score
"""
_NEIGHBOURS = "same_pitch step_above step_below skip_above skip_below"
_WAITS = "starts_before starts_after ends_at_start starts_at_end"
_VOICES = """
    octave_above octave_below recurs_at_1_quarters recurs_at_2_quarters recurs_at_3_quarters
    recurs_at_4_quarters recurs_at_6_quarters recurs_at_8_quarters kept_in_repeats length_kept_in_repeats
    kept_more_than_passage passage_repeats recurrence_count exact_recurrence_count best_repeat_likeness
    second_repeat_likeness
"""


class Version1Network(Network):
    """Every number here is what those models were trained with."""

    def prepare(self, score: Score) -> tuple[Score, np.ndarray]:
        return score, readable_rows(score)

    def chances(self, logits: np.ndarray, moment: np.ndarray) -> np.ndarray:
        return softmax(logits)

    def interlude_logits(self, logits: np.ndarray) -> None:
        return None

    def _input_names(self, model: Model) -> InputNames:
        traits = [name + suffix for suffix in ("", "_shortfall", "_rank") for name in _TRAITS.split()]
        neighbours = [f"{name}_{wait}" for name in _NEIGHBOURS.split() for wait in _WAITS.split()]
        return {
            "notes": _NOTES.split(),
            "cells": _CELLS.split(),
            "parts": traits + _PARTS.split(),
            "voices": neighbours + _VOICES.split(),
        }

    def _lay_out(self, score: Score, rows: np.ndarray) -> Layout:
        return lay_out(score, rows, runs_as_chords=True)

    def _columns(self, layout: Layout, figures: Figures) -> dict[str, Columns]:
        columns = super()._columns(layout, figures)
        notes, part, column = layout.notes, layout.part, layout.cell_slot[layout.cell]
        level, velocity = notes.level.clip(-40, 0), notes.velocity
        columns["notes"] |= {
            "velocity": (velocity - 80) / 30,
            "level_in_piece": (level - level.mean()) / 6,
            "level_in_column": (level - group_mean(column, level)[column]) / 5,
            "velocity_in_part": (velocity - group_mean(part, velocity)[part]) / 15,
            "velocity_in_chord": (velocity - group_mean(layout.chord, velocity)[layout.chord]) / 10,
            "level_under_unison": (group_max(layout.unison, notes.level) - notes.level) / 6,
        }
        traits = {
            "level": (group_mean(part, level) - level.mean()) / 5,
            "volume": group_mean(part, notes.gain.clip(-30, 0)) / 6,
        }
        columns["parts"] |= compared(traits) | {
            "level_spread": np.full(len(layout.parts), min(level.std(), 1))
        }
        return columns

    def _for_voices(self, layout: Layout, logits: np.ndarray) -> np.ndarray:
        size, tune = np.bincount(layout.part), np.bincount(layout.part, softmax(logits)[:, MELODY_COLUMN])
        chosen = (np.bincount(layout.part, overlaps(layout)) > 0.2 * size) & (tune >= 0.3 * tune.max())
        return (chosen & ((tune > 0.05 * size) | (len(size) == 1)))[layout.part]
