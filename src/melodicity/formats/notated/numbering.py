"""Numbers for the bars that a file leaves unnumbered."""

import re
from collections.abc import Sequence
from string import ascii_lowercase

from melodicity.formats.notated.draft import Bar

_DIGITS = re.compile(r"[0-9]{1,9}")


def bar_numbers(bars: Sequence[Bar]) -> tuple[str, ...]:
    """A bar with no number takes the next one if that is free. Otherwise it takes a letter: 8, 8a, 9."""
    numbers = [bar.number for bar in bars]
    if all(numbers):
        return tuple(numbers)
    following: list[int | None] = [None] * len(bars)
    for row in range(len(bars) - 1, 0, -1):
        following[row - 1] = _value(numbers[row]) if numbers[row] else following[row]
    taken, previous, letters = set(numbers), None, 0
    for row, upcoming in enumerate(following):
        if not numbers[row]:
            if previous is None or (upcoming == 1 and previous > 0):
                numbers[row] = str(_opening_number(bars[row : row + 2], upcoming))
            elif upcoming != previous + 1:
                numbers[row] = str(previous + 1)
            else:
                while (name := f"{previous}{_letters(letters)}") in taken:
                    letters += 1
                numbers[row], letters = name, letters + 1
        if (value := _value(numbers[row])) is not None and value != previous:
            previous, letters = value, 0
    return tuple(numbers)


def _opening_number(bars: Sequence[Bar], upcoming: int | None) -> int:
    """Of a movement's first bar, given that and the next, and the next number that is printed."""
    if upcoming is not None and (upcoming == 1 or bars[1].number):
        return max(upcoming - 1, 0)
    is_upbeat = len(bars) > 1 and bars[0].duration < 4 * bars[0].numerator / bars[0].denominator
    return 0 if is_upbeat else 1


def _value(number: str) -> int | None:
    found = _DIGITS.match(number)
    return int(found[0]) if found else None


def _letters(index: int) -> str:
    """a to z, then aa, ab and so on."""
    higher, last = divmod(index, len(ascii_lowercase))
    return (_letters(higher - 1) if higher else "") + ascii_lowercase[last]
