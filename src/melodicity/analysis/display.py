"""An analysis as static HTML: what a notebook shows, and the top of the report page."""

from html import escape
from importlib.resources import files

import numpy as np

from melodicity.analysis import levels
from melodicity.analysis.answer import Answer
from melodicity.files import printable
from melodicity.score import SILENT, Part, Role, Score
from melodicity.score.naming import shown_names
from melodicity.score.palette import ROLE_COLOURS

# Each role's share of a row's height on the map, so that the tune stands out without colour too.
_THICKNESS = {Role.MELODY: 0.7, Role.DOUBLING: 0.5, Role.COUNTERMELODY: 0.4}
_THIN = 0.2
_MOST_TICKS = 12
_SILENT_DECIBELS = -60  # a MIDI volume of 4
_MUTED_SHARE = 0.95  # of a part's notes, since a few may come before the volume is set
_SWELL_SECONDS = 0.5  # a longer note that starts in silence may be faded in
_DOUBTFUL_CONFIDENCE = 0.7


def notebook_html(answer: Answer) -> str:
    return (
        f'<div class="melodicity notebook"><style>{stylesheet()}</style>'
        f"<p><b>{headline(answer)}</b></p>{confidence(answer)}{warning_list(answer)}"
        f'<div class="overview">{ranked_parts(answer)}'
        f"<div>{bar_map(answer)}{legend(answer)}</div></div></div>"
    )


def stylesheet() -> str:
    """The rules for everything here, which hold inside an element of class `melodicity`."""
    colours = "".join(f".melodicity .{role}{{--role:{colour}}}" for role, colour in ROLE_COLOURS.items())
    return colours + files(__package__).joinpath("display.css").read_text(encoding="utf-8")


def text(words: str) -> str:
    """Words from a file, as HTML that shows them and does nothing else."""
    return escape(printable(words))


def midi_place(part: Part) -> str:
    """Such as "track 5, channel 4", numbered as `analyze` prints them. Empty for notation."""
    return "" if part.channel is None else f"track {part.track}, channel {part.channel + 1}"


def muted_parts(score: Score) -> np.ndarray:
    """(parts,) whether the file plays the part at no volume."""
    part, count = score.notes.part, len(score.parts)
    silent = np.bincount(part[score.notes.level < _SILENT_DECIBELS], minlength=count)
    return silent > _MUTED_SHARE * np.bincount(part, minlength=count)


def muted_notes(score: Score) -> np.ndarray:
    """(notes,) those of muted parts, and of passages that other parts play at no volume."""
    start, end = score.seconds
    is_silent = (score.notes.level < _SILENT_DECIBELS) & (end - start < _SWELL_SECONDS)
    return is_silent | muted_parts(score)[score.notes.part]


def headline(answer: Answer) -> str:
    """The verdict, and where a MIDI file has the main part."""
    place = midi_place(answer.score.parts[answer.ranking[0]]) if answer.has_tune else ""
    return text(answer.verdict) + f' <span class="place">{place}</span>' * bool(place)


def confidence(answer: Answer) -> str:
    if answer.confidence is None or not answer.has_tune:
        return ""
    meaning = "How much of this melody is expected to be right (its expected F1)"
    advice = " It is unsure, so listen before you rely on it." * (answer.confidence < _DOUBTFUL_CONFIDENCE)
    figure = f"Confidence in the melody: <b>{answer.confidence:.0%}</b>."
    return f'<p class="confidence" title="{meaning}">{figure}{advice}</p>'


def notices(answer: Answer) -> str:
    """What a page says before all else."""
    if answer.has_tune:
        return warning_list(answer)
    cause = " It may be a backing track." * (answer.main_part is not None)
    return f'<p class="no-tune"><b>{text(answer.verdict)}.</b>{cause}</p>{warning_list(answer)}'


def warning_list(answer: Answer) -> str:
    return "".join(f'<p class="warning">Warning: {text(warning)}</p>' for warning in answer.warnings)


def legend(answer: Answer) -> str:
    """The roles that occur, with their colours."""
    roles = map(Role, np.unique(answer.note_roles[~answer.interlude]).tolist())
    keys = [f'<li class="key {role}">{role}</li>' for role in roles]
    if answer.interlude.any():
        keys.insert(int(answer.has_tune), '<li class="key melody interlude">interlude</li>')
    return f'<ul class="legend">{"".join(keys)}</ul>'


def ranked_parts(answer: Answer) -> str:
    score, rows = answer.score, []
    names, muted = shown_names(score), muted_parts(score)
    is_tune = (answer.note_roles == Role.MELODY) & ~answer.interlude
    plays_tune = np.bincount(score.notes.part[is_tune], minlength=len(names)) > 0
    for part in answer.ranking:
        name, role = text(names[part]), Role(answer.part_roles[part])
        key = "melody interlude" if role == Role.MELODY and not plays_tune[part] else str(role)
        place = " · ".join(
            filter(None, [midi_place(score.parts[part]), "<b>muted in the file</b>" * int(muted[part])])
        )
        chance = f"{answer.prediction.part_probability[part]:.0%}"
        rows.append(
            f'<tr data-part="{part}"><td><span class="name" title="{name}">{name}</span>'
            f'<span class="place">{place}</span></td><td class="key {key}">{key.split()[-1]}</td>'
            f'<td><span class="meter"><span style="width:{chance}"></span></span>'
            f'<span class="chance">{chance}</span></td></tr>'
        )
    heading = '<th>Part</th><th>Role</th><th title="The chance that it is the main part">Chance</th>'
    return f'<table class="ranking"><thead><tr>{heading}</tr></thead><tbody>{"".join(rows)}</tbody></table>'


def bar_map(answer: Answer) -> str:
    """A row for each part and a column for each bar, with a thread that follows the tune."""
    score = answer.score
    rows, names, roles = levels.hand_rows(score), shown_names(score), answer.bar_roles
    if len(rows) > len(names):
        names, roles = ["Right hand", "Left hand"], levels.hand_roles(score, answer.note_roles)[1]
    muted, labels = muted_parts(score), []
    for (part, hand), name in zip(rows, map(text, names), strict=True):
        staff = "" if hand is None else f' data-staff="{hand}"'
        title = ", ".join(filter(None, [name, midi_place(score.parts[part]), "muted" * int(muted[part])]))
        style = ' class="muted"' * int(muted[part])
        labels.append(f'<span data-part="{part}"{staff}{style} title="{title}">{name}</span>')
    plot = (
        f'<svg viewBox="0 0 {len(score.bars)} {len(names)}" preserveAspectRatio="none" role="img" '
        f'aria-label="The role of each part in each bar">{_thread(roles)}'
        f"{_runs(roles, answer.interlude_bars)}</svg>"
    )
    return (
        f'<div class="map" style="--rows:{len(names)}"><div class="names">{"".join(labels)}</div>'
        f'<div class="plot">{plot}</div>'
        f'<span class="axis">bar</span><div class="ticks">{_ticks(score.bars.number)}</div></div>'
    )


def _ticks(numbers: tuple[str, ...]) -> str:
    """Every first, second, fifth, tenth… bar number."""
    step = next(n * 10**e for e in range(9) for n in (1, 2, 5) if n * 10**e * _MOST_TICKS >= len(numbers))
    ticked = [
        bar for bar, number in enumerate(numbers) if number.isdecimal() and int(number[-9:]) % step == 0
    ]
    return "".join(
        f'<span style="left:{(bar + 0.5) / len(numbers):.2%}">{text(numbers[bar])}</span>'
        for bar in ticked[:: len(ticked) // (_MOST_TICKS + 2) + 1]
    )


def _runs(roles: np.ndarray, interlude_bars: np.ndarray) -> str:
    """One path for each role, and for interludes, with a box for each run of bars in a row."""
    interludes = (roles == Role.MELODY) & interlude_bars[:, None]
    paths = [_boxes("melody interlude", interludes, _THICKNESS[Role.MELODY])]
    for role in map(Role, np.unique(roles[roles != SILENT]).tolist()):
        paths.append(_boxes(str(role), (roles == role) & ~interludes, _THICKNESS.get(role, _THIN)))
    return "".join(paths)


def _boxes(classes: str, cells: np.ndarray, height: float) -> str:
    row, edge = np.nonzero(np.diff(cells.T, prepend=False, append=False))
    runs = zip(row[::2].tolist(), edge[::2].tolist(), edge[1::2].tolist(), strict=True)
    boxes = "".join(f"M{x0} {y + (1 - height) / 2:.2f}H{x1}v{height}H{x0}z" for y, x0, x1 in runs)
    return f'<path class="run {classes}" d="{boxes}"/>' if boxes else ""


def _thread(roles: np.ndarray) -> str:
    """An upright line wherever the tune passes from one row to another."""
    has_tune = roles == Role.MELODY
    if not has_tune.any():
        return ""
    row = has_tune.argmax(1)
    passed = has_tune[:-1].any(1) & has_tune[1:].any(1) & ~(has_tune[:-1] & has_tune[1:]).any(1)
    lines = "".join(f"M{bar + 1} {row[bar] + 0.5}V{row[bar + 1] + 0.5}" for bar in np.flatnonzero(passed))
    return f'<path class="thread melody" d="{lines}"/>'
