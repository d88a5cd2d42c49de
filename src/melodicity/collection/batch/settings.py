"""What a run is asked for, and the texts by which a later run tells whether that has changed."""

import hashlib
import json
import pickle
from dataclasses import asdict, dataclass
from functools import cached_property

from melodicity import __version__
from melodicity.collection.batch.layout import FORMAT_VERSION, INDEX, TREES
from melodicity.collection.search.entry import ENTRY_VERSION
from melodicity.errors import MelodicityError
from melodicity.methods import Method, Model, get_method
from melodicity.outputs.options import ExtractOptions


@dataclass(frozen=True)
class Settings:
    """All that a worker needs besides the file. It travels to other machines, so it holds no path."""

    method: str | Method
    model: Model | None
    blind: bool
    metre: str | None
    kinds: frozenset[str]
    """Of the products that are asked for."""
    extract: ExtractOptions
    suffix: str
    """Of the melodies."""
    min_probability: float
    min_confidence: float
    timeout: float
    version: str = __version__

    def finder(self) -> Method:
        if self.version != __version__:
            raise MelodicityError(f"it has melodicity {__version__}, and this run needs {self.version}")
        return get_method(self.method, self.model) if isinstance(self.method, str) else self.method

    def is_sure_enough(self, probability: float | None, confidence: float | None) -> bool:
        """Whether a file with this answer gets a melody and a backing."""
        return (probability or 0) >= self.min_probability and (confidence or 0) >= self.min_confidence

    def recipe(self, labels: tuple[object, ...]) -> str:
        """Differs whenever the same file might get another answer."""
        return f"{self._shared_recipe}+{_digest(repr(labels).encode())}" if labels else self._shared_recipe

    def options(self, kind: str, place: str) -> str:
        """Differs whenever the same answer gives another product, or one in another `place` of its tree."""
        if kind in TREES:
            return f"{self._extract_options} {place}"
        return str(ENTRY_VERSION) if kind == INDEX else ""

    @cached_property
    def _shared_recipe(self) -> str:
        parts = [f"{self.version} {FORMAT_VERSION} {self.blind} {self.metre}".encode()]
        parts.append(self.method.encode() if isinstance(self.method, str) else pickle.dumps(self.method))
        if self.model is not None:
            parts.append(json.dumps(self.model.settings, sort_keys=True).encode())
            parts += [self.model.arrays[name].tobytes() for name in sorted(self.model.arrays)]
        return _digest(b"".join(parts))

    @cached_property
    def _extract_options(self) -> str:
        chosen = {name: value for name, value in asdict(self.extract).items() if value}
        return f"{self.suffix} {chosen}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
