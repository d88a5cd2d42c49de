"""MEI's repeat signs, endings and expansions."""

from collections.abc import Iterator, Mapping
from itertools import islice

from melodicity.formats import limits
from melodicity.formats.mei.tree import ID, name_of
from melodicity.formats.notated.signs import Signs
from melodicity.formats.notated.xml import Element

Rows = Mapping[Element, range]
"""The rows of the bars of each <measure>, which are several for a rest of several bars."""

_DEEPEST = 32  # sections within sections, which an expansion could otherwise make endless


def read_signs(tree: Element, rows: Rows, signs: Signs) -> None:
    for measure, bars in rows.items():
        for side, following in (("left", bars[0]), ("right", bars[-1] + 1)):
            barline = measure.get(side)
            if barline in ("rptstart", "rptboth"):
                signs.repeat_starts.add(following)
            if barline in ("rptend", "rptboth"):
                signs.repeat_ends[following - 1] = 2
            elif barline in ("dbl", "end"):
                (signs.double_barlines if barline == "dbl" else signs.final_barlines).add(following - 1)
    for element in tree.iter("{*}ending", "{*}mdiv"):
        within = [rows[measure] for measure in element.iter("{*}measure") if measure in rows]
        if within and name_of(element) == "mdiv":
            signs.movements.add(within[0][0])
        elif within:
            second = within[0][0] - 1 in signs.ending_ends
            signs.open_ending(within[0][0], element.get("label", ""))
            signs.open_ending(within[0][0], element.get("n", ""))
            signs.open_ending(
                within[0][0], "2" if second else "1"
            )  # the first of these that names a pass holds
            signs.ending_ends.add(within[-1][-1])


def expansion(tree: Element, rows: Rows) -> list[int]:
    """The bars in the order that <expansion> elements give; empty if there is none that can be followed."""
    lists = [element.get("plist", "").split() for element in tree.iter("{*}expansion")]
    if not any(lists):
        return []
    by_id = {f"#{element.get(ID)}": element for element in tree.iter("{*}*")}
    if not all(name in by_id for names in lists for name in names):
        return []

    def play(element: Element, depth: int) -> Iterator[range]:
        yield rows.get(element, range(0))
        if name_of(element) != "measure" and depth < _DEEPEST:
            first = element.find("{*}expansion[@plist]")
            listed = [] if first is None else [by_id[name] for name in first.get("plist", "").split()]
            for inner in listed or element.iterchildren("{*}*"):
                yield from play(inner, depth + 1)

    played = list(islice(play(tree, 0), limits.MAX_BARS))
    if len(played) == limits.MAX_BARS or sum(map(len, played)) > limits.MAX_PART_BARS:
        return []
    return [bar for bars in played for bar in bars]
