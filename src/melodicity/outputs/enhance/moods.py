"""The moods, as data.

The method is that of Bresin and Friberg (2000), "Emotional coloring of computer-controlled music
performances", Computer Music Journal 24(4), as applied at the end of Friberg and Ahlbäck (2009): a mood is a
tempo, a level, an articulation and a strength for each KTH rule. The directions are the usual ones in that
research. The numbers and the instruments are this project's own.
"""

from typing import NamedTuple


class Copy(NamedTuple):
    """An instrument that is added to play the melody."""

    instrument: str
    """A General MIDI name."""
    octaves: int
    level: float
    """Decibels against the melody."""


class Mood(NamedTuple):
    """A way of playing, for `enhance`.

    Parameters
    ----------
    tempo : float
        Times the source's.
    level : float
        Decibels added.
    articulation : float
        Below 0, the share of a note that becomes silence; above 0, the share of a full legato.
    phrase_arch, duration_contrast, punctuation, high_loud, final_ritardando : float
        The strength of each KTH rule: 1 is a clear effect, 0 none, and below 0 its opposite.
    copies : tuple of Copy
        The instruments to add.

    Examples
    --------
    >>> from melodicity.outputs.enhance import MOODS
    >>> solemn = MOODS["sad"]._replace(level=3, copies=())
    >>> melodicity.enhance(melodicity.analyze("hymn.musicxml"), "solemn.mid", mood=solemn)
    """

    tempo: float
    level: float
    articulation: float
    phrase_arch: float
    duration_contrast: float
    punctuation: float
    high_loud: float
    final_ritardando: float
    copies: tuple[Copy, ...]


# fmt: off
MOODS = {
    #               tempo level  artic. arch contrast punct. high ritard.
    "happy":   Mood(1.20,  4.0, -0.30,  0.3,  1.2,    1.5,  1.2,  0.3,
                    (Copy("Trumpet", 0, -5), Copy("Flute", 1, -2))),
    "sad":     Mood(0.72, -6.0,  1.00,  1.5, -1.5,    0.5,  0.3,  1.0,
                    (Copy("French Horn", 0, -6), Copy("Cello", -1, -5))),
    "angry":   Mood(1.15,  6.0, -0.20, -0.7,  1.0,    1.5,  0.5,  0.0,
                    (Copy("Brass Section", 0, -2), Copy("Distortion Guitar", -1, -2))),
    "tender":  Mood(0.82, -5.0,  0.80,  1.0, -1.0,    1.0,  0.5,  0.8,
                    (Copy("Flute", 0, -3), Copy("Vibraphone", 1, -5))),
    "neutral": Mood(1.00,  0.0,  0.00,  0.0,  0.0,    0.0,  0.0,  0.0,
                    (Copy("Clarinet", 0, -4), Copy("Flute", 1, -4))),
}
# fmt: on
