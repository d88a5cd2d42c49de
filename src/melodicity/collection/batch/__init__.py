"""Whole collections: list the files, analyse them in worker processes, and keep each result as it comes.

A run goes through the modules in this order.

- `inputs` finds the files, with `lists`, `archives` and `music`, and passes over what `layout` calls output.
- `matching` finds each one's row in the `journal`, even after a move. `migration` upgrades an old journal.
- `plan` works out what each row still needs, and refuses if that would replace somebody's work.
- `dispatch` hands the jobs, with their `contents` and `labels`, to a `pool` of processes, here or on a
  `cluster`. They do the `work` by the run's `settings`, and each job gives a `result`.
- `melodies`, `views` (the summary and the `tables`) and `indexing` write into the `folder`.

`api` checks the arguments, and `run` ties the steps together.
"""

from melodicity.collection.batch.api import batch
from melodicity.collection.batch.result import BatchResult

__all__ = ["BatchResult", "batch"]
