"""`Analysis`: an answer with its tables, its explanation and the means to correct it."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from melodicity.analysis import levels, tables
from melodicity.analysis.answer import Answer
from melodicity.analysis.corrections import (
    Correction,
    rows_about,
    with_correction,
    with_rest_open,
    with_rows,
)
from melodicity.analysis.facts import Facts, facts
from melodicity.errors import UsageError, require
from melodicity.files import StrPath, Table
from melodicity.formats.labels.marks import INTERLUDE, OPEN, UNSAID, Marks, is_lead
from melodicity.formats.labels.pieces import Rows
from melodicity.methods import Explanation, Prediction
from melodicity.score import Role
from melodicity.score.naming import shown_names

JSON_VERSION = 1


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Answer):
    """Where the tune is in a score: by note, by bar and by part.

    `analyze` makes one. It never changes, so a correction gives a new one, and it can be pickled.

    Attributes
    ----------
    score : Score
        The music.
    main_part, ranking, has_tune, confidence, verdict
        The answer for the whole piece.
    parts, bars, notes
        Tables, as columns by name.
    note_roles, bar_roles, part_roles, interlude, phrase, layers
        The same as arrays and lists.
    facts
        The melody's size and range, and the key, metre and length.

    Examples
    --------
    >>> analysis = melodicity.analyze("hymn.musicxml")
    >>> analysis.verdict
    'Main part: Soprano'
    >>> analysis.parts["role"][analysis.main_part]
    'melody'
    """

    metre: str | None = None
    """The metre that the user gave, if any."""
    marks: Marks | None = None
    """What the user has said, if anything."""
    found: Prediction | None = None
    """With `marks`, what the method itself answered."""

    def __repr__(self) -> str:
        if self.main_part is None or not self.has_tune:
            return "<Analysis: no tune>"
        chance = self.prediction.part_probability[self.main_part]
        return f"<Analysis: melody in {self.score.part_names[self.main_part]!r} ({chance:.0%})>"

    def _repr_html_(self) -> str:
        from melodicity.analysis.display import notebook_html

        return notebook_html(self)

    @cached_property
    def bar_roles(self) -> np.ndarray:
        """(bars, parts) `Role` numbers, or `SILENT`."""
        roles = levels.bar_roles(self.score, self.note_roles)
        if self.marks is None:
            return roles
        from melodicity.analysis.overrule import stated_bar_roles

        return stated_bar_roles(roles, self.marks, self.note_roles)

    @cached_property
    def part_roles(self) -> np.ndarray:
        """(parts,) `Role` numbers."""
        roles = levels.part_roles(self.score, self.note_roles, self.main_part if self.has_tune else None)
        if self.marks is not None:
            plays = np.bincount(self.score.notes.part[self.note_roles == Role.MELODY], minlength=len(roles))
            roles[(self.marks.of_part == Role.MELODY).any(1) & (plays > 0)] = Role.MELODY
        return roles

    @property
    def warnings(self) -> list[str]:
        """What was lost or guessed in reading the music, and what could not be obeyed."""
        named = self.score.notes.part[is_lead(self.marks.labels)] if self.marks else np.zeros(0, int)
        unpitched = [] if self.score.has_pitch[named].any() else np.unique(named).tolist()
        names = [self.score.part_names[part] for part in unpitched]
        return super().warnings + [
            f"{name} has no pitched note, so it cannot be the melody" for name in names
        ]

    @property
    def parts(self) -> Table:
        """Each part's `name`, `track`, `channel`, `role`, and `probability` of being the main one."""
        return tables.with_role_names(tables.part_table(self))

    @property
    def bars(self) -> Table:
        """Each bar's `number`, `onset`, `duration`, `roles` and `layers`."""
        columns = tables.with_role_names(tables.bar_table(self))
        return columns | {"number": list(self.score.bars.number), "layers": self.layers}

    @property
    def notes(self) -> Table:
        """Each note's `part`, `onset`, `duration`, `pitch`, `role`, `probability`, `interlude`, `phrase`."""
        return tables.with_role_names(tables.note_table(self))

    @cached_property
    def facts(self) -> Facts:
        """The melody's notes, share of the bars and range, and the piece's key, metre and length."""
        return facts(self)

    def explain(self) -> Explanation:
        """Say why the main part won.

        Returns
        -------
        Explanation
            A `summary` in words, and each feature's `shares` where the method has them.

        Examples
        --------
        >>> melodicity.analyze("hymn.musicxml", part="Tenor").explain().summary
        "You made it the melody. It plays 100% of the tune's notes. By itself, the method chose Soprano."
        """
        if self.main_part is None:
            return Explanation("No part has a pitched note.")
        if self.marks is None:
            seen = self.score.blind() if self.blind else self.score
            return self.method.explain(seen, self.prediction, self.main_part)
        if not self.has_tune:
            return Explanation("With your corrections, there is no tune.")
        before, tune = self.uncorrected, (self.note_roles == Role.MELODY) & ~self.interlude
        in_main_part = self.score.notes.part[tune] == self.main_part
        plays = f"It plays {in_main_part.mean():.0%} of the tune's notes."
        is_named = self.is_corrected[tune][in_main_part].mean() > 0.5
        if before.main_part == self.main_part and before.has_tune:
            if is_named:
                return Explanation(f"You made it the melody, and the method agrees. {plays}")
            reasons = before.explain()
            return replace(reasons, summary=f"{plays} Before your corrections: {reasons.summary}")
        cause = "You made it the melody." if is_named else "It leads once your corrections are made."
        own = f"chose {shown_names(self.score)[before.ranking[0]]}" if before.has_tune else "found no tune"
        return Explanation(f"{cause} {plays} By itself, the method {own}.")

    def corrected(self, *corrections: Correction) -> "Analysis":
        """Overrule the answer, on top of any earlier corrections. The method fills in what they leave open.

        Parameters
        ----------
        *corrections : Correction
            In order: where two speak of the same notes or of the melody of the same bars, the later wins.

        Returns
        -------
        Analysis
            A new one. To undo, keep this one.

        Raises
        ------
        UsageError
            For an unknown role, or an index that the score does not have.

        Examples
        --------
        >>> from melodicity.analysis import Correction
        >>> melodicity.analyze("hymn.musicxml").corrected(Correction("melody", parts=[2])).verdict
        'Main part: Tenor'
        """
        marks = self.marks or Marks.none(self.score)
        for correction in corrections:
            marks = with_correction(marks, correction)
        return self.obeying(marks) if corrections else self

    def with_labels(self, labels: StrPath | bytes | Rows, *, file_name: str = "") -> "Analysis":
        """Overrule the answer with a label file, on top of any earlier corrections.

        Parameters
        ----------
        labels : path or bytes
            The file or its contents. With contents, no path that they name is ever opened.
        file_name : str, optional
            What the labels call this music, if they name several pieces and it has no file of its own.

        Returns
        -------
        Analysis
            A new one.

        Raises
        ------
        InputError
            If the labels cannot be read, are for other music, or name a place that the score lacks.

        Examples
        --------
        >>> melodicity.analyze("hymn.musicxml").with_labels(b"part,role\\nAlto,melody").verdict
        'Main part: Alto'
        """
        rows = rows_about(self.score, labels, file_name)
        return (
            self.obeying(with_rows(self.marks or Marks.none(self.score), rows, self.metre)) if rows else self
        )

    def obeying(self, marks: Marks) -> "Analysis":
        """The method's own answer, overruled by just these marks."""
        from melodicity.analysis.overrule import Overruling

        own = self.uncorrected
        if own.main_part is None:
            return replace(own, marks=marks, found=own.prediction)
        return replace(own, prediction=Overruling(own, marks).prediction(), marks=marks, found=own.prediction)

    @property
    def uncorrected(self) -> "Analysis":
        """The method's own answer."""
        return self if self.found is None else replace(self, prediction=self.found, marks=None, found=None)

    @property
    def is_corrected(self) -> np.ndarray:
        """(notes,) whether the user has spoken of each note, singly or with its bar or part."""
        labels = (self.marks or Marks.none(self.score)).labels
        return (labels != UNSAID) & (labels != OPEN)

    def correction_bytes(self, file_name: str) -> bytes:
        """Write the user's corrections alone as a label file, which `labels=` and `train` both take.

        Parameters
        ----------
        file_name : str
            The music's path from the folder in which the label file will stand.

        Returns
        -------
        bytes
            The contents of the CSV file.

        Examples
        --------
        >>> analysis = melodicity.analyze("hymn.musicxml", part="Alto")
        >>> analysis.correction_bytes("hymn.musicxml").decode().splitlines()[1:]
        ['hymn.musicxml,Alto,melody,,,,2']
        """
        from melodicity.formats.labels.writing import label_file

        return label_file(with_rest_open(self.marks or Marks.none(self.score)), file_name, metre=self.metre)

    def label_bytes(self, path: StrPath, *, file_name: str = "") -> bytes:
        """Write the whole answer as a label file that is short enough to edit, as `annotate` does.

        Parameters
        ----------
        path : path
            Where the label file will stand, since it names the music's file from there.
        file_name : str, optional
            What to call music that has no file of its own.

        Returns
        -------
        bytes
            The contents of the CSV file. They give each note the role that it has here.

        Examples
        --------
        >>> melodicity.analyze("hymn.musicxml").label_bytes("labels.csv").decode().splitlines()[1]
        'hymn.musicxml,Soprano,melody,,,,2'
        """
        from melodicity.formats.labels.outline import outline
        from melodicity.formats.labels.writing import label_file

        labels = np.where(self.interlude, INTERLUDE, self.note_roles)
        marks = outline(self.score, labels, self.bar_roles, self.main_part)
        source = self.score.source
        return label_file(
            marks, _seen_from(path, source.path) if source and source.path else file_name, metre=self.metre
        )

    def to_pandas(self, table: str = "notes") -> Any:
        """Give a table as a `pandas.DataFrame`.

        Parameters
        ----------
        table : {"notes", "bars", "parts"}

        Returns
        -------
        pandas.DataFrame

        Raises
        ------
        MissingExtraError
            If pandas is not installed.
        UsageError
            For an unknown table.

        Examples
        --------
        >>> melodicity.analyze("hymn.musicxml").to_pandas("parts")["name"].tolist()
        ['Soprano', 'Alto', 'Tenor', 'Bass']
        """
        return self._data_frame("pandas", table)

    def to_polars(self, table: str = "notes") -> Any:
        """Give a table as a `polars.DataFrame`, as `to_pandas` does for pandas.

        Examples
        --------
        >>> melodicity.analyze("hymn.musicxml").to_polars("parts").height
        4
        """
        return self._data_frame("polars", table)

    def _data_frame(self, library: str, table: str) -> Any:
        if table not in ("notes", "bars", "parts"):
            raise UsageError(f"unknown table {table!r}; choose from notes, bars, parts")
        return require(library, extra=library, purpose=f"to_{library}").DataFrame(getattr(self, table))

    def to_dict(self) -> dict[str, Any]:
        """Give what `melodicity analyze --json` prints.

        Returns
        -------
        dict
            Plain lists, numbers and strings, with each table as a list of rows.

        Examples
        --------
        >>> melodicity.analyze("hymn.musicxml").to_dict()["parts"][0]["role"]
        'melody'
        """
        return {
            "version": JSON_VERSION,
            "method": self.method.name,
            "has_tune": self.has_tune,
            "main_part": self.main_part,
            "confidence": None if self.confidence is None else round(self.confidence, 4),
            "warnings": self.warnings,
            "parts": tables.as_rows(self.parts),
            "bars": tables.as_rows(self.bars),
            "notes": tables.as_rows(self.notes),
        }


def _seen_from(label_file: StrPath, music: Path) -> str:
    try:
        return Path(os.path.relpath(music.resolve(), Path(label_file).parent.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return music.as_posix()
