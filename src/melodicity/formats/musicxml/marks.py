"""What MusicXML writes around the notes: barlines, jumps, chord symbols and words."""

from melodicity.formats.chord_names import SUFFIX_OF_KIND
from melodicity.formats.notated.signs import Signs
from melodicity.formats.notated.xml import Element, number_within
from melodicity.score import ChordSymbol
from melodicity.score.marks import fifths_from_c

JUMP_TAGS = frozenset(["words", "segno", "coda", "sound"])
_LONGEST_TEXT = 200  # characters of a syllable or a chord's kind
_MOST_DEGREES = 10
_MOST_TIMES = 1_000_000
_DEGREE_WORDS = {"add": "add", "alter": "", "subtract": "no"}


def read_barline(barline: Element, bar: int, signs: Signs) -> None:
    on_left = barline.get("location") == "left"
    before, after = bar - on_left, bar + 1 - on_left
    for element in barline:
        if element.tag == "repeat" and element.get("direction") == "forward":
            signs.repeat_starts.add(after if barline.get("location") == "right" else bar)
        elif element.tag == "repeat":
            signs.repeat_ends.setdefault(before, int(number_within(element.get("times"), 1, _MOST_TIMES, 2)))
        elif element.tag == "ending" and element.get("type") == "start":
            signs.open_ending(bar, element.get("number", "").strip() or element.text or "")
        elif element.tag == "ending":
            signs.ending_ends.add(before)
        elif element.tag == "bar-style" and element.text == "light-light":
            signs.double_barlines.add(before)
        elif element.tag == "bar-style" and element.text == "light-heavy":
            signs.final_barlines.add(before)
        elif element.tag == "segno":
            signs.segnos.add(after)
        elif element.tag == "coda":
            signs.coda_signs.setdefault(after, True)


def read_jumps(found: dict[str, Element], bar: int, signs: Signs, *, at_start: bool) -> None:
    """Read a <direction> or <sound>, given the elements within it by their tags."""
    if "words" in found and "direction" in found:
        text = " ".join(words.text or "" for words in found["direction"].iter("words"))
        signs.read_words(bar, text, at_start=at_start)
    if "segno" in found:
        signs.segnos.add(bar)
    if "coda" in found:
        signs.coda_signs.setdefault(bar, at_start)
    if (sound := found.get("sound")) is None:
        return
    for name, value in sound.items():
        if name == "dalsegno" or (name == "dacapo" and value == "yes"):
            signs.jumps[bar] = "dal segno" if name == "dalsegno" else "da capo"
            signs.worded_jumps.discard(bar)
        elif name == "segno":
            signs.segnos.add(bar)
        elif name == "coda":
            signs.codas.add(bar)
        elif name == "tocoda":
            signs.to_codas.add(bar)
        elif name == "fine" and value != "no":
            signs.fines.add(bar)
        elif name == "forward-repeat" and value == "yes":
            signs.repeat_starts.add(bar)


def chord_symbol(harmony: Element) -> ChordSymbol | None:
    """As written, at onset 0 of part 0. None for a Roman numeral."""
    kind_element = harmony.find("kind")
    kind = (harmony.findtext("kind") or "major").strip()[:_LONGEST_TEXT]
    if kind == "none":
        return ChordSymbol(0.0, 0, None, kind)
    if (root := _fifths(harmony, "root")) is None:
        return None
    degrees = tuple(
        (
            int(number_within(degree.findtext("degree-value"), 1, 15, 0)),
            int(number_within(degree.findtext("degree-alter"), -2, 2, 0)),
            change,
        )
        for degree in harmony.findall("degree")[:_MOST_DEGREES]
        if (change := degree.findtext("degree-type", "").strip()) in _DEGREE_WORDS
    )
    printed = None if kind_element is None else kind_element.get("text")
    suffix = SUFFIX_OF_KIND.get(kind, "") if printed is None else printed[:_LONGEST_TEXT]
    for value, semitones, change in degrees:
        # A kind's own text, such as "7sus4", may say it already.
        if printed is None or not (str(value) in printed or "sus" in printed):
            suffix += "♯" * semitones + "♭" * -semitones or _DEGREE_WORDS[change]
            suffix += str(value)
    return ChordSymbol(0.0, 0, root, kind, suffix, _fifths(harmony, "bass"), degrees)


def _fifths(harmony: Element, name: str) -> int | None:
    letter = harmony.findtext(f"{name}/{name}-step", "").strip().upper()
    alteration = round(number_within(harmony.findtext(f"{name}/{name}-alter"), -2, 2, 0))
    return fifths_from_c(letter, alteration) if len(letter) == 1 and letter in "ABCDEFG" else None


def syllable(lyric: Element) -> tuple[str, bool]:
    """The text of a <lyric>, and whether its word goes on."""
    words, continues = [], False
    for child in lyric:
        if child.tag == "text":
            words += (child.text or "")[:_LONGEST_TEXT].split()
        elif child.tag == "syllabic":
            continues = child.text in ("begin", "middle")
    return " ".join(words)[:_LONGEST_TEXT], continues
