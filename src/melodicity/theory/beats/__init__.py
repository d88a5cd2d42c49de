"""Bars for MIDI files that do not give the right ones: music played without a click, or a lost upbeat.

`grid` decides whether a file needs them. `onsets` and `network` say how accented each onset is, `tracking`
finds the beats, and `downbeats` groups them into bars. Where only the bar lines are wrong, `regular` moves
them.
"""

from melodicity.theory.beats.finding import with_found_bars
from melodicity.theory.beats.found import FoundBars, on_written_beats

__all__ = ["FoundBars", "on_written_beats", "with_found_bars"]
