"""The models that Friberg and Ahlbäck compare, all on the same table of candidate parts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import statsmodels.api as sm
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from melodicity.evaluation.metrics import Counts
from melodicity.methods import Model
from melodicity.methods.friberg.features import FEATURES, transform
from melodicity.methods.friberg.fitting import candidate_rows, fit_examples
from melodicity.score import Role
from melodicity.score.labelled import UNKNOWN, role_set
from research.corpora.band_table import BandTable, band_table

SEARCH_PIECES = 200
"""The SVM's grid search sees only this many files, drawn at random. Its final fit sees all."""


@dataclass(frozen=True)
class Parts:
    """One row per part that may be the melody: neither drums nor the lowest."""

    raw: np.ndarray
    transformed: np.ndarray
    is_melody: np.ndarray
    piece: np.ndarray
    song: np.ndarray
    allowed: np.ndarray

    @classmethod
    def of(cls, tables: list[BandTable], model: Model) -> "Parts":
        examples = [example for table in tables for example in table.examples()]
        raw, is_melody, piece = candidate_rows(examples)
        kept = np.concatenate([example.features.candidates for example in examples])
        song, allowed = (
            np.concatenate([getattr(t, name) for t in tables])[kept] for name in ("song", "allowed")
        )
        return cls(
            raw,
            transform(raw, model.arrays["centre"], model.arrays["width"]),
            is_melody,
            piece,
            song,
            allowed,
        )

    @property
    def pieces(self) -> int:
        return len(np.unique(self.piece))

    def hits(self, value: np.ndarray) -> list[Counts]:
        """For each piece, whether the part with the highest value is labelled as the melody."""
        best = np.lexsort((-value, self.piece))[np.diff(self.piece, prepend=-1) > 0]
        return [Counts.of_answer(hit) for hit in self.is_melody[best]]


Fitted = tuple[Callable[[Parts], np.ndarray], str]
"""What gives each part its value, and a note on the settings."""


def lakh_parts() -> list[Parts]:
    """Train, valid, test and all three, with the Gaussians fitted on train."""
    tables = [band_table(split) for split in ("train", "valid", "test")]
    model = fit_examples(tables[0].examples())
    return [*(Parts.of([table], model) for table in tables), Parts.of(tables, model)]


def linear(kind: Callable, train: Parts, *, columns: str = "transformed", **options: object) -> Fitted:
    weights = kind(train.is_melody * 1.0, sm.add_constant(getattr(train, columns))).fit(**options).params[1:]
    return lambda parts: getattr(parts, columns) @ weights, ""


def graded(train: Parts, *, only_labelled: bool) -> Fitted:
    """The paper's melodic weight: main melody 1, other melodies 2/3, bass and accompaniment 1/3, effects 0.

    Lakh names only melodies, backing voices and basses. The rest are left out, or weighed by their timbre.
    """
    labelled = train.allowed != UNKNOWN
    is_noise = ~labelled & (train.raw[:, list(FEATURES).index("timbre")] == 0)
    is_other_melody = labelled & (train.allowed & role_set(Role.COUNTERMELODY) != 0)
    weight = np.select([train.is_melody, is_other_melody, is_noise], [1, 2 / 3, 0], 1 / 3)
    rows = labelled | (not only_labelled)
    weights = sm.OLS(weight[rows], sm.add_constant(train.transformed[rows])).fit().params[1:]
    return lambda parts: parts.transformed @ weights, f"{rows.sum():,} parts"


def svm(train: Parts, *, columns: str) -> Fitted:
    """Features scaled to ±1, an RBF kernel, and a coarse and then a fine grid, as in the paper."""
    scaler = MinMaxScaler((-1, 1)).fit(getattr(train, columns))
    rows = scaler.transform(getattr(train, columns))
    sample = np.isin(train.piece, np.random.default_rng(0).permutation(train.pieces)[:SEARCH_PIECES])

    def search(c: np.ndarray, gamma: np.ndarray) -> dict[str, float]:
        grid = GridSearchCV(SVC(), {"C": c, "gamma": gamma}, cv=GroupKFold(3), refit=False)
        return grid.fit(rows[sample], train.is_melody[sample], groups=train.song[sample]).best_params_

    coarse = search(2.0 ** np.arange(-1, 9, 2), 2.0 ** np.arange(-7, 3, 2))
    best = search(coarse["C"] * np.array([0.5, 1, 2]), coarse["gamma"] * np.array([0.5, 1, 2]))
    fitted = SVC(**best).fit(rows, train.is_melody)
    # LIBSVM's probabilities rise with the decision value, so both pick the same part.
    note = f"C {best['C']:g}, gamma {best['gamma']:g}, searched on {SEARCH_PIECES} files"
    return lambda parts: fitted.decision_function(scaler.transform(getattr(parts, columns))), note


MODELS: dict[str, Callable[[Parts], Fitted]] = {
    "multiple regression": partial(linear, sm.OLS),
    "multiple regression, untransformed": partial(linear, sm.OLS, columns="raw"),
    "robust regression (Huber)": partial(linear, sm.RLM),
    "logistic regression": partial(linear, sm.Logit, disp=False),
    "graded weight, all parts": partial(graded, only_labelled=False),
    "graded weight, labelled parts": partial(graded, only_labelled=True),
    "SVM": partial(svm, columns="transformed"),
    "SVM, untransformed": partial(svm, columns="raw"),
}
