"""Whole collections: list the files, analyse them in worker processes, and keep each result as it comes.

`inputs` lists the files into the `journal`; `work` is what happens to one file, inside a process of the
`pool`, here or on a `cluster`; `folder` writes what users read; `run` ties them together.
"""

from melodicity.collection.batch.run import batch
from melodicity.collection.batch.work import BatchResult

__all__ = ["BatchResult", "batch"]
