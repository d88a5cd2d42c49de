"""The HTML of a piece, which the report and the app both show."""

import re
from importlib.resources import files
from string import Template
from typing import Any

from melodicity import __version__
from melodicity.analysis import Analysis, display
from melodicity.analysis.display import text
from melodicity.outputs.report.marks import TEXTURE_STYLES

ASSETS = files(__package__) / "assets"
_IMPORT = re.compile(r'^import [^;]+ from "\./([\w.]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def asset(name: str) -> str:
    return ASSETS.joinpath(name).read_text(encoding="utf-8")


def stylesheet() -> str:
    return display.stylesheet() + asset("page.css")


def joined_modules(name: str) -> str:
    """A module after all that it imports, as one script: a page that is one file cannot import."""
    sources: dict[str, str] = {}

    def add(module: str) -> None:
        if module not in sources:
            for imported in _IMPORT.findall(source := asset(module)):
                add(imported)
            sources[module] = _EXPORT.sub("", _IMPORT.sub("", source))

    add(name)
    return "\n".join(sources.values())


def piece_markup(
    analysis: Analysis,
    textures: list[dict[str, Any]],
    file_name: str,
    *,
    systems: str = "",
    glyphs: str = "",
    no_engraving: str = "",
) -> str:
    """All that the scripts of page.js work on. `no_engraving` is the reason why there is none."""
    heading = title(analysis, file_name)
    return Template(asset("piece.html")).substitute(
        answer_markup(analysis),
        title=text(heading),
        facts=_facts(analysis, file_name * (file_name != heading)),
        switches="".join(_switch(t["kind"], len(t["marks"]), t["shown"]) for t in textures),
        no_engraving=f'<p class="warning">Piano roll only: {text(no_engraving)}</p>' * bool(no_engraving),
        systems=systems,
        glyphs=glyphs,
        credit=f"Made by melodicity {__version__}, with the method “{text(analysis.method.name)}”."
        + " Engraved by Verovio." * analysis.score.engraved,
    )


def answer_markup(analysis: Analysis) -> dict[str, str]:
    """What a correction changes, by the id of its place in piece.html."""
    explanation = analysis.explain()
    return {
        "notices": display.notices(analysis),
        "parts": f'<h2>{display.headline(analysis)}</h2>{display.confidence(analysis)}<p id="reason">'
        f'{text(explanation.summary)}</p><div class="scroller">{display.ranked_parts(analysis)}</div>'
        + _shares(explanation.shares),
        "map": display.bar_map(analysis),
        "legend": display.legend(analysis),
        "key": display.legend(analysis),
    }


def title(analysis: Analysis, file_name: str) -> str:
    return analysis.score.title.strip() or file_name or "Untitled"


def _facts(analysis: Analysis, file_name: str) -> str:
    score = analysis.score
    counts = {"part": len(score.parts), "bar": len(score.bars), "note": len(score.notes)}
    facts = [f"{count:,} {thing}{'s' * (count != 1)}" for thing, count in counts.items()]
    return " · ".join(filter(None, [text(file_name), *facts]))


def _shares(shares: dict[str, float]) -> str:
    if not shares:
        return ""
    items = "".join(f"<li>{share:+.0%} {text(feature)}</li>" for feature, share in shares.items())
    return f'<details id="shares"><summary>What counted, and how much</summary><ul>{items}</ul></details>'


def _switch(kind: str, marks: int, shown: bool) -> str:
    style, state = TEXTURE_STYLES[kind], " disabled" if not marks else " checked" if shown else ""
    return (
        f'<label class="{kind}" title="{style.meaning if marks else "None in this piece"}">'
        f'<input type="checkbox" name="texture" value="{kind}" aria-keyshortcuts="{kind[0]}"{state}>'
        f'<b aria-hidden="true">{kind[0]}</b>{style.name}</label>'
    )
