"""Text in files that name no encoding: MIDI, kern, ABC and label files."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence

from melodicity.formats import limits

# What editors and sequencers really save. Offered every code page, chardet takes a short name for a rare one.
_ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1250", "cp1251", "cp1252",
    "cp1253", "cp1254", "cp1255", "cp1256", "cp866", "koi8-r", "cp874", "cp932", "euc-jp", "gb18030", "big5",
    "cp949",
)  # fmt: skip
# Most such files are Western, and one accent, as in "Flûte", is too little for chardet to go by.
_PRIOR_ODDS = {"Windows-1252": 3}


def decode(data: bytes) -> str:
    """The text of a whole file, without its byte order mark."""
    return decode_all([data.removeprefix(BOM_UTF8)])[0]


def decode_all(texts: Sequence[bytes], others: Iterable[bytes] = ()) -> list[str]:
    """Pieces of text from one file, in one encoding, which the file's `others` help to tell."""
    whole, encoding = b"\n".join(texts), "utf-8"
    # Loading chardet takes many times as long as reading a song, so UTF-8 does not wait for it.
    if b"\0" in whole or whole.decode(errors="ignore").encode() != whole:
        import chardet

        sample = b"\n".join([whole, *others])
        guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS)
        best = max(
            guesses, key=lambda guess: guess["confidence"] * _PRIOR_ODDS.get(guess["encoding"] or "", 1)
        )
        encoding = best["encoding"] or "cp1252"
    return [text.decode(encoding, "replace").removeprefix("\ufeff") for text in texts]


def lines(data: bytes) -> list[str]:
    """The lines of a kern or ABC file, without their endings."""
    limits.check_limit("bytes of text", len(data), limits.MAX_TEXT_BYTES)
    limits.check_limit("lines", max(data.count(b"\n"), data.count(b"\r")), limits.MAX_LINES)
    found = decode(data).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return found if found[-1] else found[:-1]
