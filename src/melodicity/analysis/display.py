"""An analysis as static HTML: what a notebook shows, and the top of the report page."""

from dataclasses import replace
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

from melodicity.analysis import levels
from melodicity.files import printable
from melodicity.score import SILENT, Role, Score
from melodicity.score.palette import ROLE_COLOURS
from melodicity.theory.quartet import short_names

if TYPE_CHECKING:
    from melodicity.analysis.analysis import Analysis

# Each role's share of a row's height on the map, so that the tune stands out without colour too.
_THICKNESS = {Role.MELODY: 0.7, Role.DOUBLING: 0.5, Role.COUNTERMELODY: 0.4}
_THIN = 0.2
_MOST_TICKS = 12


def notebook_html(analysis: "Analysis") -> str:
    return (
        f'<div class="melodicity notebook"><style>{stylesheet()}</style>'
        f"<p><b>{verdict(analysis)}</b></p>{warning_list(analysis)}"
        f'<div class="overview">{ranked_parts(analysis)}'
        f"<div>{bar_map(analysis)}{legend(analysis)}</div></div></div>"
    )


def stylesheet() -> str:
    """The rules for everything here, which hold inside an element of class `melodicity`."""
    colours = "".join(f".melodicity .{role}{{--role:{colour}}}" for role, colour in ROLE_COLOURS.items())
    return colours + files(__package__).joinpath("display.css").read_text(encoding="utf-8")


def text(words: str) -> str:
    """Words from a file, as HTML that shows them and does nothing else."""
    return escape(printable(words))


def part_names(score: Score) -> list[str]:
    """Parts that the file leaves unnamed are called what the layers call them."""
    names = zip(score.parts, score.part_names, short_names(score), strict=True)
    return [name if part.name else short for part, name, short in names]


def verdict(analysis: "Analysis") -> str:
    if analysis.main_part is None:
        return "No melody"
    return f"Main part: {text(part_names(analysis.score)[analysis.main_part])}"


def warning_list(analysis: "Analysis") -> str:
    return "".join(f'<p class="warning">Warning: {text(warning)}</p>' for warning in analysis.warnings)


def legend(analysis: "Analysis") -> str:
    """The roles that occur, with their colours."""
    roles = map(Role, np.unique(analysis.note_roles).tolist())
    return '<ul class="legend">' + "".join(f'<li class="key {r}">{r}</li>' for r in roles) + "</ul>"


def ranked_parts(analysis: "Analysis") -> str:
    rows, names = [], part_names(analysis.score)
    for part in analysis.ranking:
        name, role = text(names[part]), Role(analysis.part_roles[part])
        chance = f"{analysis.prediction.part_probability[part]:.0%}"
        rows.append(
            f'<tr><td><span class="name" title="{name}">{name}</span></td><td class="key {role}">{role}</td>'
            f'<td><span class="meter"><span style="width:{chance}"></span></span>'
            f'<span class="chance">{chance}</span></td></tr>'
        )
    heading = '<th>Part</th><th>Role</th><th title="The chance that it is the main part">Confidence</th>'
    return f'<table class="ranking"><thead><tr>{heading}</tr></thead><tbody>{"".join(rows)}</tbody></table>'


def bar_map(analysis: "Analysis") -> str:
    """A row for each part and a column for each bar, with a thread that follows the tune."""
    names, roles = _map_rows(analysis)
    numbers = analysis.score.bars.number
    labels = "".join(f'<span title="{text(name)}">{text(name)}</span>' for name in names)
    step = next(n * 10**e for e in range(9) for n in (1, 2, 5) if n * 10**e * _MOST_TICKS >= len(numbers))
    ticked = [
        bar for bar, number in enumerate(numbers) if number.isdecimal() and int(number[-9:]) % step == 0
    ]
    ticks = "".join(
        f'<span style="left:{(bar + 0.5) / len(numbers):.2%}">{text(numbers[bar])}</span>'
        for bar in ticked[:: len(ticked) // (_MOST_TICKS + 2) + 1]
    )
    return (
        f'<div class="map" style="--rows:{len(names)}"><div class="names">{labels}</div><div class="plot">'
        f'<svg viewBox="0 0 {len(numbers)} {len(names)}" preserveAspectRatio="none" role="img" '
        f'aria-label="The role of each part in each bar">{_thread(roles)}{_runs(roles)}</svg></div>'
        f'<span class="axis">bar</span><div class="ticks">{ticks}</div></div>'
    )


def _map_rows(analysis: "Analysis") -> tuple[list[str], np.ndarray]:
    """Row names and (bars, rows) roles. A solo piano gets a row for each staff."""
    score = analysis.score
    if len(score.parts) != 1 or score.notes.staff.max(initial=0) != 1:
        return part_names(score), analysis.bar_roles
    by_staff = replace(score, notes=replace(score.notes, part=score.notes.staff), parts=score.parts * 2)
    names = [f"{score.part_names[0]}, {staff}" for staff in ("upper", "lower")]
    return names, levels.bar_roles(by_staff, analysis.note_roles)


def _runs(roles: np.ndarray) -> str:
    """One path for each role, with a box for each run of bars that a row spends in it."""
    paths = []
    for role in map(Role, np.unique(roles[roles != SILENT]).tolist()):
        row, edge = np.nonzero(np.diff((roles == role).T, prepend=False, append=False))
        height = _THICKNESS.get(role, _THIN)
        runs = zip(row[::2].tolist(), edge[::2].tolist(), edge[1::2].tolist(), strict=True)
        boxes = "".join(f"M{x0} {y + (1 - height) / 2:.2f}H{x1}v{height}H{x0}z" for y, x0, x1 in runs)
        paths.append(f'<path class="run {role}" d="{boxes}"/>')
    return "".join(paths)


def _thread(roles: np.ndarray) -> str:
    """An upright line wherever the tune passes from one row to another."""
    has_tune = roles == Role.MELODY
    if not has_tune.any():
        return ""
    row = has_tune.argmax(1)
    passed = has_tune[:-1].any(1) & has_tune[1:].any(1) & ~(has_tune[:-1] & has_tune[1:]).any(1)
    lines = "".join(f"M{bar + 1} {row[bar] + 0.5}V{row[bar + 1] + 0.5}" for bar in np.flatnonzero(passed))
    return f'<path class="thread melody" d="{lines}"/>'
