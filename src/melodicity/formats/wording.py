"""How warnings name the places in a score."""

from collections.abc import Iterable

_MOST_NAMED = 6


def listed(items: Iterable[str]) -> str:
    """Such as "Flute, Oboe and Horn"; a long list ends "and 12 more"."""
    names = list(dict.fromkeys(items))
    if len(names) > _MOST_NAMED + 1:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def bars_named(numbers: Iterable[str]) -> str:
    """Such as "bar 2" or "bars 2 and 5"."""
    names = list(dict.fromkeys(number[:20] for number in numbers))
    return f"bar{'s' * (len(names) > 1)} {listed(names)}"
