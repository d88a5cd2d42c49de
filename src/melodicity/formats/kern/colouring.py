"""Colour in kern: a sign on each note, which an RDF record at the end of the file gives a colour."""

import re
from codecs import BOM_UTF8

import numpy as np

from melodicity.errors import OutputError
from melodicity.score import Role, Score
from melodicity.score.palette import ROLE_COLOURS

_FREE_SIGNS = "@+|ZNVilU"  # kern leaves these to the user
_RECORD = '!!!RDF**kern: {sign} = marked note, color="{colour}", {role} (melodicity)'
_OUR_RECORD = re.compile(rb"!!!RDF\*\*kern: (\S) = marked note, .*\(melodicity\)\s*")
_ANY_RECORD = re.compile(rb"!!!RDF\*\*kern *: *(\S)")


def coloured_kern(score: Score, note_roles: np.ndarray) -> bytes:
    """The source's own bytes, with the marks of any earlier annotation replaced."""
    source = score.source
    assert source is not None
    body = source.data.removeprefix(BOM_UTF8)
    lines = body.splitlines(keepends=True)
    earlier = b"".join(found[1] for found in map(_OUR_RECORD.fullmatch, lines) if found)
    places, roles = source.place.tolist(), note_roles[source.note]

    fields = {
        line: [field.split(b" ") for field in lines[line].rstrip().split(b"\t")] for line, _, _ in places
    }
    taken = b"".join(found[1] for found in map(_ANY_RECORD.match, lines) if found)
    # A sign that the file uses on a note or a rest, even undefined, would take our colour.
    taken += b"".join(fields[line][field][note] for line, field, note in places)
    taken += b"".join(re.findall(rb"(?<=[\t\r\n])[\[(]?[0-9.%]+r[^\s]*", body))
    free = [sign for sign in _FREE_SIGNS.encode() if sign not in taken or sign in earlier]
    present = np.unique(roles).tolist()
    if len(present) > len(free):  # black will do for dark grey
        present = [role for role in present if role != Role.ACCOMPANIMENT]
    if len(present) > len(free):
        raise OutputError("the file uses kern's free signs itself, so too few are left to mark the roles")
    signs = {role: bytes([sign]) for role, sign in zip(present, free, strict=False)}

    for (line, field, note), role in zip(places, roles.tolist(), strict=True):
        fields[line][field][note] = fields[line][field][note].translate(None, earlier) + signs.get(role, b"")
    for line, marked in fields.items():
        lines[line] = b"\t".join(map(b" ".join, marked)) + lines[line][len(lines[line].rstrip()) :]

    newline = lines[0][len(lines[0].rstrip(b"\r\n")) :]
    kept = b"".join(line for line in lines if not _OUR_RECORD.fullmatch(line))
    records = (
        _RECORD.format(sign=sign.decode(), colour=ROLE_COLOURS[Role(role)], role=str(Role(role))).encode()
        + newline
        for role, sign in signs.items()
    )
    ending = b"" if kept.endswith((b"\r", b"\n")) else newline
    return source.data[: len(source.data) - len(body)] + kept + ending + b"".join(records)
