"""What a user can say about the metre."""

import re
from typing import NamedTuple

from melodicity.errors import UsageError

KEEP = "file"
"""In place of a metre: keep the file's own bars."""
_FORM = re.compile(r"([1-9]\d?)\s*/\s*(1|2|4|8|16|32)(?:\s*:\s*(\d{1,3}(?:[.,]\d+)?|[.,]\d+))?")


class Metre(NamedTuple):
    numerator: int
    denominator: int
    upbeat: float | None = None
    """Quarter notes from the first note to the first bar line; None leaves that to be found."""

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"

    @property
    def length(self) -> float:
        """Of a bar, in quarter notes."""
        return 4 * self.numerator / self.denominator

    @property
    def beats(self) -> int:
        """In a bar: two in 6/8, and three in 3/8."""
        return self.numerator // 3 if self.numerator % 3 == 0 and self.numerator > 3 else self.numerator


def parse_metre(text: str) -> Metre:
    """Read "3/4", or "3/4:1" for an upbeat of one quarter note."""
    match = _FORM.fullmatch(str(text).strip())
    if not match:
        raise UsageError(
            f"{text!r} is no metre: give one such as 3/4, or 3/4:1 with an upbeat of one quarter note, "
            f"or {KEEP!r} to keep the file's bars"
        )
    metre = Metre(int(match[1]), int(match[2]), float(match[3].replace(",", ".")) if match[3] else None)
    if metre.upbeat and metre.upbeat >= metre.length:
        raise UsageError(f"an upbeat in {metre} must be shorter than {metre.length:g} quarter notes")
    return metre
