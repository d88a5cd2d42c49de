"""Text in files that name no encoding: MIDI, kern, ABC and label files."""

from collections.abc import Sequence

from melodicity.formats import limits

# What editors and sequencers really save. Offered DOS and mainframe code pages too, chardet takes a short
# name for one of those.
_ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1251", "cp1252",
    "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r", "cp932", "euc-jp", "gb18030", "big5", "cp949",
)  # fmt: skip


def decode(data: bytes) -> str:
    """The text of a whole file, without its byte order mark."""
    return decode_all([data])[0]


def decode_all(texts: Sequence[bytes]) -> list[str]:
    """All the pieces of text in one file, which share an encoding."""
    whole = b" ".join(texts)
    encoding = "utf-8-sig"
    # Loading chardet takes many times as long as reading a song, so UTF-8 does not wait for it.
    if b"\0" in whole or whole.decode(errors="ignore").encode() != whole:
        import chardet

        encoding = chardet.detect(whole, include_encodings=_ENCODINGS)["encoding"] or "cp1252"
    return [text.decode(encoding, "replace") for text in texts]


def lines(data: bytes) -> list[str]:
    """The lines of a kern or ABC file, without their endings."""
    limits.check_limit("bytes of text", len(data), limits.MAX_TEXT_BYTES)
    limits.check_limit("lines", max(data.count(b"\n"), data.count(b"\r")), limits.MAX_LINES)
    found = decode(data).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return found if found[-1] else found[:-1]
