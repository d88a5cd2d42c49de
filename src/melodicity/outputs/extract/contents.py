"""The bytes of the melody and of the rest."""

from dataclasses import replace

import numpy as np

from melodicity.analysis import Analysis
from melodicity.errors import UsageError
from melodicity.formats import FORMAT_OF_SUFFIX
from melodicity.formats.midi.writer import Performance, is_from_midi, perform
from melodicity.formats.midi.writer.one_track import on_one_track
from melodicity.formats.midi.writer.transposing import with_keys_moved, with_notes_moved
from melodicity.outputs.extract.arrangement import Arrangement, moved
from melodicity.outputs.extract.line import as_pedalled
from melodicity.outputs.options import ExtractOptions
from melodicity.outputs.playing import as_played
from melodicity.score import Score, Tempo, playing_order

_GUIDE_VELOCITY = 0.55  # times the melody's own: 10 dB softer, on General MIDI's curve
_MUSICXML_SUFFIXES = (".musicxml", ".xml", ".mxl")


def melody_bytes(analysis: Analysis, options: ExtractOptions, suffix: str = ".mid") -> bytes:
    """The file that `extract` writes for the melody under a name that ends in `suffix`."""
    arrangement = Arrangement(analysis, options)
    if _is_musicxml(suffix):
        return _packed(_part(arrangement), suffix)
    if options.single_line:
        return _single_track(arrangement)
    score, written = as_played(analysis.score, written_order=options.written_order)
    performance = perform(score, arrangement.taken[written])
    performance = _transposed(performance, arrangement, arrangement.semitones()[written])
    return performance.to_bytes(keep_overlaps=is_from_midi(score) and options.range is None)


def rest_bytes(analysis: Analysis, options: ExtractOptions, suffix: str = ".mid") -> bytes:
    """The file that `extract` writes for all other notes under a name that ends in `suffix`."""
    arrangement, source = Arrangement(analysis, options), analysis.score.source
    guide = arrangement.melody & options.guide
    kept = ~arrangement.taken | guide
    if _is_musicxml(suffix):
        if suffix.lower() not in rest_suffixes(analysis):
            raise UsageError("the rest can be MusicXML only when the analysed file is; write it as .mid")
        return _packed(_score_without(arrangement, ~kept, guide), suffix)
    is_unchanged = not (arrangement.taken.any() or options.transpose)
    if options.karaoke and is_unchanged and source and source.data.startswith(b"MThd"):
        return source.data

    score, written = as_played(analysis.score, written_order=options.written_order)
    performance = perform(score, kept[written], all_lyrics=options.karaoke)
    performance = _softened(performance, guide[written])
    performance = _transposed(performance, arrangement, arrangement.semitones()[written])
    is_folded = options.guide and options.range is not None
    return performance.to_bytes(keep_overlaps=is_from_midi(score) and not is_folded)


def rest_suffixes(analysis: Analysis) -> tuple[str, ...]:
    """The extensions under which the rest of this music can be written."""
    source = analysis.score.source
    return (".mid", *(_MUSICXML_SUFFIXES if source and source.format == "musicxml" else ()))


def notices(analysis: Analysis, options: ExtractOptions) -> list[str]:
    """What the user should be told about the files, a line each."""
    if options.karaoke and not analysis.has_tune:
        kept = "it is only transposed" if options.transpose else "it stays as it is"
        return [f"no tune to take out: this is a backing track already, so {kept}"]
    return []


def _is_musicxml(suffix: str) -> bool:
    kind = FORMAT_OF_SUFFIX.get(suffix.lower())
    if kind not in ("midi", "musicxml"):
        raise UsageError(f"cannot extract to {suffix!r}; choose from .mid, {', '.join(_MUSICXML_SUFFIXES)}")
    return kind == "musicxml"


def _softened(performance: Performance, guide: np.ndarray) -> Performance:
    messages = performance.messages
    is_guide = messages.is_note_on & np.append(guide, False)[messages.note]
    velocity = np.where(is_guide, np.ceil(messages.second * _GUIDE_VELOCITY), messages.second)
    return replace(performance, messages=replace(messages, second=velocity.astype(np.int64)))


def _transposed(performance: Performance, arrangement: Arrangement, semitones: np.ndarray) -> Performance:
    messages = with_notes_moved(performance.messages, semitones)
    return replace(performance, messages=with_keys_moved(messages, arrangement.transposition))


def _played_line(line: np.ndarray, played: Score, written: np.ndarray) -> np.ndarray:
    """A line of written rows as rows of `played`. Its grace notes keep their order."""
    rank = np.full(max(line.max(initial=0), written.max(initial=0)) + 1, -1)
    rank[line] = np.arange(len(line))
    rows = np.flatnonzero(rank[written] >= 0)
    return rows[np.lexsort((rank[written[rows]], played.notes.onset[rows].round(6)))]


def _single_track(arrangement: Arrangement) -> bytes:
    score, written = as_played(arrangement.score, written_order=arrangement.options.written_order)
    line = _played_line(arrangement.line, score, written)
    pitch = score.notes.pitch + arrangement.semitones()[written]
    sounding = as_pedalled(replace(score, notes=replace(score.notes, pitch=pitch)))
    performance = on_one_track(perform(score, np.isin(written, arrangement.line)), sounding, line)
    messages = with_keys_moved(performance.messages, arrangement.transposition)
    return replace(performance, messages=messages).to_bytes()


# The MusicXML writers are imported where they are used, to spare MIDI output the wait for lxml.


def _part(arrangement: Arrangement) -> bytes:
    from melodicity.formats.musicxml.writer import melody_part
    from melodicity.theory.beats import FoundBars, on_written_beats
    from melodicity.theory.spelling import spelled

    score = on_written_beats(as_pedalled(arrangement.score))
    if isinstance(arrangement.score.bars, FoundBars):  # its tempo is now the rubato, which is not printed
        score = replace(score, tempo=Tempo(np.zeros(1), np.median(score.tempo.qpm, keepdims=True)))
    score = moved(score, arrangement.semitones(for_one_player=True), arrangement.transposition)
    line = arrangement.line
    # Kern and ABC can list sections in an order that no sign shows. Such a part is written out in full.
    if len(playing_order(score)) > len(playing_order(replace(score, expansion=()))):
        played, written = as_played(score, written_order=False)
        numbers = tuple(map(str, np.arange(len(played.bars)) + (played.bars.downbeat[0] >= 0)))
        score = replace(played, bars=replace(played.bars, number=numbers))
        line = _played_line(line, played, written)
    return melody_part(spelled(score), line)


def _score_without(arrangement: Arrangement, removed: np.ndarray, guide: np.ndarray) -> bytes:
    from melodicity.formats.musicxml.writer.backing import backing

    return backing(arrangement.score, removed, guide, arrangement.transposition, arrangement.semitones())


def _packed(document: bytes, suffix: str) -> bytes:
    from melodicity.formats.musicxml import mxl

    return mxl.pack(document) if suffix.lower() == ".mxl" else document
