"""Repeat signs, endings, jumps and the other signs that stand at the edges of a measure."""

from collections.abc import Mapping

from melodicity.formats.musicxml.writer.elements import add
from melodicity.formats.notated.xml import Element
from melodicity.score import BarSigns

NO_SIGNS = BarSigns()


def write_opening(measure: Element, signs: BarSigns) -> None:
    if signs.repeat_start or signs.ending_starts:
        barline = add(measure, "barline", location="left")
        if signs.repeat_start:
            add(barline, "bar-style", "heavy-light")
        if signs.ending_starts:
            printed = " ".join(f"{number}." for number in signs.ending)
            add(barline, "ending", printed, number=_passes(signs), type="start")
        if signs.repeat_start:
            add(barline, "repeat", direction="forward")
    for sign in ["segno"] * signs.segno + ["coda"] * signs.coda:
        direction = add(measure, "direction", placement="above")
        add(add(direction, "direction-type"), sign)
        add(direction, "sound", **{sign: sign})


def write_closing(measure: Element, bar: int, all_signs: Mapping[int, BarSigns], *, is_last: bool) -> None:
    signs, following = all_signs.get(bar, NO_SIGNS), all_signs.get(bar + 1, NO_SIGNS)
    if signs.fine:
        _write_words(measure, "Fine", fine="yes")
    if signs.to_coda:
        _write_words(measure, "To Coda", tocoda="coda")
    until = f" al {signs.until.title()}" if signs.until else ""
    if signs.jump == "da capo":
        _write_words(measure, f"D.C.{until}", dacapo="yes")
    elif signs.jump == "dal segno":
        _write_words(measure, f"D.S.{until}", dalsegno="segno")

    ending_stops = bool(signs.ending) and (following.ending_starts or following.ending != signs.ending)
    is_final = is_last or following.movement_start
    is_double = signs.double_barline or signs.fine or bool(signs.jump)
    if not (ending_stops or is_final or is_double or signs.repeat_times):
        return
    barline = add(measure, "barline", location="right")
    if is_final or signs.repeat_times:
        add(barline, "bar-style", "light-heavy")
    elif is_double:
        add(barline, "bar-style", "light-light")
    if ending_stops:
        # The bracket of the ending that leads on is left open.
        is_closed = signs.repeat_times or is_final or following.ending_starts
        add(barline, "ending", number=_passes(signs), type="stop" if is_closed else "discontinue")
    if signs.repeat_times:
        repeat = add(barline, "repeat", direction="backward")
        if signs.repeat_times != 2 and not signs.ending:
            repeat.set("times", str(signs.repeat_times))


def _passes(signs: BarSigns) -> str:
    return ", ".join(map(str, signs.ending))


def _write_words(measure: Element, words: str, **sound: str) -> None:
    direction = add(measure, "direction", placement="above")
    add(add(direction, "direction-type"), "words", words, justify="right", halign="right")
    add(direction, "sound", **sound)
