"""The network's inputs, each with a name: of notes, of cells (a part for about a second) and of parts.

None depends on names, on the order of MIDI tracks, on a MIDI file's bar lines or on how loud the whole file
is. Offsets and divisors only bring an input to about zero mean and unit spread.

A model file lists the inputs that it reads, so a name must keep its meaning for ever. Add, never change.
"""
