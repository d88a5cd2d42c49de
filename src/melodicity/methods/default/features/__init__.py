"""Each note in its context: what the default model's network reads.

Nothing here depends on names, on the order of MIDI tracks, on a MIDI file's bar lines or on silence before
the first note, so the same music gives the same numbers however it was saved.
"""
