"""What happens to one file, inside a worker process."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from melodicity.analysis import Analysis, analyze
from melodicity.collection.batch.inputs import Item
from melodicity.collection.batch.layout import INDEX, TREES
from melodicity.collection.batch.music import checksum, is_music, read_music_file
from melodicity.collection.batch.result import BatchResult
from melodicity.collection.batch.settings import Settings
from melodicity.collection.batch.tables import packed_table
from melodicity.collection.search.entry import entry_of
from melodicity.errors import InputError, MelodicityError
from melodicity.files import printable
from melodicity.formats import loads
from melodicity.formats.labels.pieces import Rows
from melodicity.methods import Method

_DECIMALS = 4


@dataclass(frozen=True)
class Job:
    row: int
    """In the journal."""
    item: Item
    kinds: frozenset[str]
    """Of the products to make."""
    labels: Rows = ()
    """The rows of the user's label file that speak of this piece."""
    data: bytes | None = None
    """The contents, unless the worker can read them itself."""


class Product(NamedTuple):
    data: bytes | None
    """None where there is nothing to write."""
    layout: str = ""
    """How to take `data`: the suffix of a melody, or the columns of a table."""
    remark: str = ""
    """For the summary's warnings."""


@dataclass(frozen=True)
class Outcome:
    result: BatchResult
    checksum: str = ""
    """Of the contents, if they could be read."""
    products: dict[str, Product] = field(default_factory=dict)
    retry_above: float | None = None
    """A later run whose timeout is above this tries again: 0 where the fault may not lie in the file."""


def failure(item: Item, problem: object, *, retry_above: float | None = 0) -> Outcome:
    text = printable(str(problem).removeprefix(f"{item.path}: "))
    return Outcome(BatchResult(item.path, "error", error=text), retry_above=retry_above)


def work(job: Job, settings: Settings, finder: Method) -> Outcome:
    item = job.item
    try:
        data = read_music_file(item.file) if job.data is None else job.data
    except InputError as error:
        return failure(item, error)
    if not is_music(data, item.path):
        return Outcome(BatchResult(item.path, "skipped", error="not a music file"))
    try:
        score = loads(data, name=item.path)
        analysis = analyze(
            score, method=finder, blind=settings.blind, metre=settings.metre, labels=job.labels or None
        )
        result = _result(item.path, analysis)
        is_sure = settings.is_sure_enough(result.probability, result.confidence)
        kinds = job.kinds if is_sure else job.kinds.difference(TREES)
        outcome = Outcome(result, products={kind: _product(kind, analysis, settings) for kind in kinds})
    except InputError as error:
        outcome = failure(item, error, retry_above=None)
    except MelodicityError as error:
        outcome = failure(item, error)
    except Exception as error:  # even a bug of ours costs one row, not the run
        outcome = failure(item, f"unexpected {type(error).__name__}: {error}")
    return replace(outcome, checksum=checksum(data))


def _result(path: str, analysis: Analysis) -> BatchResult:
    score, main, confidence = analysis.score, analysis.main_part, analysis.confidence
    facts: dict[str, Any] = asdict(analysis.facts) | {"key": analysis.facts.key or ""}
    no_tune = [] if analysis.has_tune else ["no tune"]
    return BatchResult(
        path,
        "ok",
        main_part=main,
        probability=None if main is None else _rounded(analysis.prediction.part_probability[main]),
        warnings=printable("; ".join([*no_tune, *analysis.warnings])),
        main_part_name="" if main is None else score.part_names[main],
        parts=len(score.parts),
        notes=len(score.notes),
        method=analysis.method.name,
        confidence=None if confidence is None else _rounded(confidence),
        has_tune=analysis.has_tune,
        **facts,
    )


def _rounded(share: float) -> float:
    return round(float(share), _DECIMALS)


def _product(kind: str, analysis: Analysis, settings: Settings) -> Product:
    if kind == INDEX:
        return Product(entry_of(analysis))
    if kind not in TREES:
        return Product(*packed_table(kind, analysis))
    try:
        return _extracted(kind, analysis, settings)
    except MelodicityError as error:  # the analysis is sound, so the file keeps its row
        return Product(None, remark=printable(f"its {kind} cannot be written: {error}"))


def _extracted(kind: str, analysis: Analysis, settings: Settings) -> Product:
    from melodicity.outputs import extract  # slow to import

    options, suffix = settings.extract, settings.suffix
    if kind == "rest":
        suffix = suffix if suffix in extract.rest_suffixes(analysis) else ".mid"
        return Product(extract.rest_bytes(analysis, options, suffix=suffix), suffix)
    if not (analysis.has_tune or (analysis.interlude.any() and not options.karaoke)):
        return Product(None)  # a data set has no use for an empty melody
    return Product(extract.melody_bytes(analysis, options, suffix=suffix), suffix)
