"""General MIDI programs, from 0, for the instrument identifiers of MusicXML and kern."""

import re

# A MusicXML sound takes the program of its longest listed prefix.
_SOUNDS = {
    "brass": 61, "brass.cornet": 56, "brass.euphonium": 58, "brass.flugelhorn": 56, "brass.french-horn": 60,
    "brass.natural-horn": 60, "brass.trombone": 57, "brass.trumpet": 56, "brass.tuba": 58, "drum.timpani": 47,
    "keyboard": 0, "keyboard.accordion": 21, "keyboard.celesta": 8, "keyboard.clavichord": 7,
    "keyboard.harmonium": 20, "keyboard.harpsichord": 6, "keyboard.organ": 19, "keyboard.piano.electric": 4,
    "pitched-percussion.glockenspiel": 9, "pitched-percussion.marimba": 12,
    "pitched-percussion.tubular-bells": 14, "pitched-percussion.vibraphone": 11,
    "pitched-percussion.xylophone": 13, "pluck": 24, "pluck.banjo": 105, "pluck.bass": 33,
    "pluck.bass.acoustic": 32, "pluck.guitar.electric": 27, "pluck.guitar.steel-string": 25, "pluck.harp": 46,
    "strings": 48, "strings.cello": 42, "strings.contrabass": 43, "strings.fiddle": 110, "strings.viol": 42,
    "strings.viola": 41, "strings.violin": 40, "synth": 80, "voice": 52, "wind.flutes": 73,
    "wind.flutes.flute.piccolo": 72, "wind.flutes.recorder": 74, "wind.pipes": 109,
    "wind.reed.basset-horn": 71, "wind.reed.bassoon": 70, "wind.reed.clarinet": 71,
    "wind.reed.contrabassoon": 70, "wind.reed.english-horn": 69, "wind.reed.harmonica": 22,
    "wind.reed.oboe": 68, "wind.reed.oboe-damore": 68, "wind.reed.saxophone": 65,
    "wind.reed.saxophone.baritone": 67, "wind.reed.saxophone.soprano": 64, "wind.reed.saxophone.tenor": 66,
}  # fmt: skip

KERN_INSTRUMENTS = {
    "accor": ("Accordion", 21), "alto": ("Alto", 52), "arpa": ("Harp", 46), "banjo": ("Banjo", 105),
    "barit": ("Baritone", 52), "baset": ("Basset horn", 71), "bass": ("Bass", 52),
    "bguit": ("Bass guitar", 33), "blokf": ("Recorder", 74), "calto": ("Contralto", 52),
    "cangl": ("English horn", 69), "cbass": ("Contrabass", 43), "celes": ("Celesta", 8),
    "cello": ("Violoncello", 42), "cemba": ("Harpsichord", 6), "clara": ("Alto clarinet", 71),
    "clarb": ("Bass clarinet", 71), "clar": ("Clarinet", 71), "clars": ("Clarinet", 71),
    "clavi": ("Clavichord", 7), "cor": ("Horn", 60), "cornt": ("Cornet", 56), "ctenor": ("Countertenor", 52),
    "fag_c": ("Contrabassoon", 70), "fagot": ("Bassoon", 70), "flt": ("Flute", 73),
    "flt_a": ("Alto flute", 73), "forte": ("Fortepiano", 0), "gamba": ("Viola da gamba", 42),
    "glock": ("Glockenspiel", 9), "guitr": ("Guitar", 24), "hammd": ("Hammond organ", 16),
    "liuto": ("Lute", 24), "mando": ("Mandolin", 25), "marim": ("Marimba", 12),
    "mezzo": ("Mezzo-soprano", 52), "oboe": ("Oboe", 68), "oboeD": ("Oboe d'amore", 68),
    "organ": ("Organ", 19), "piano": ("Piano", 0), "picco": ("Piccolo", 72), "porta": ("Portative organ", 19),
    "reedo": ("Reed organ", 20), "saxA": ("Alto saxophone", 65), "saxR": ("Baritone saxophone", 67),
    "saxS": ("Soprano saxophone", 64), "saxT": ("Tenor saxophone", 66), "soprn": ("Soprano", 52),
    "tenor": ("Tenor", 52), "timpa": ("Timpani", 47), "tromb": ("Bass trombone", 57),
    "tromp": ("Trumpet", 56), "tromt": ("Trombone", 57), "tuba": ("Tuba", 58), "vibra": ("Vibraphone", 11),
    "viola": ("Viola", 41), "violn": ("Violin", 40), "vox": ("Voice", 52), "xylo": ("Xylophone", 13),
}  # fmt: skip
"""The name and the program for each `*I` code."""

SNARE_DRUM = 38
"""The drum key of an unpitched note whose instrument is not given."""

# The usual drum kit on five lines, by the note that a treble clef would make of each place, from D4 to B5:
# pedal hi-hat, two bass drums, three low toms, snare, two high toms, ride, hi-hat and two crash cymbals.
_KIT = dict(enumerate((44, 35, 36, 41, 43, 45, 38, 47, 48, 51, 42, 49, 57), start=29))
_DRUM_KEYS = range(35, 82)
_DRUM_NAME = re.compile(
    r"drum|perc|\bkit\b|batter|bater[ií]|schlag|snare|cymbal|conga|bongo|tambo", re.IGNORECASE
)
_TUNED_NAME = re.compile(
    r"timp|timbales|pauke|glock|xylo|marimba|vibra|(?<!cow)(?<!cow )bell|chime|steel", re.IGNORECASE
)


def drum_on_staff(diatonic: int, pitch: int) -> int:
    """The drum key of a note under a percussion clef."""
    return _KIT.get(diatonic, pitch if pitch in _DRUM_KEYS else SNARE_DRUM)


def is_drum_name(name: str) -> bool:
    return bool(_DRUM_NAME.search(name[:200]))


def is_tuned_percussion(name: str) -> bool:
    return bool(_TUNED_NAME.search(name[:200]))


def program_of_sound(sound: str) -> int:
    """The program for a MusicXML <instrument-sound>, or -1."""
    words = sound.strip().split(".")[:5]
    prefixes = (".".join(words[:count]) for count in range(len(words), 0, -1))
    return next((_SOUNDS[prefix] for prefix in prefixes if prefix in _SOUNDS), -1)
