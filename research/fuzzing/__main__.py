"""Fuzz a reader with atheris: any bytes must give a sound result or a `MelodicityError`, and quickly.

    python -m research.fuzzing musicxml --seconds 60      # needs the 'fuzz' extra

One input for each kind of fault is saved in the work folder, and the exit status is 1 if there was any.
"""

import argparse
import os
import shutil
import time
import traceback
import warnings
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["melodicity"]):
    import melodicity.formats.abc
    import melodicity.formats.kern
    import melodicity.formats.mei
    import melodicity.formats.midi
    import melodicity.formats.musicxml
    from melodicity.analysis import analyze
    from melodicity.errors import MelodicityError
    from melodicity.formats import loads
    from melodicity.formats.labels.sheet import read_rows
    from melodicity.methods import METHODS
    from melodicity.training.labels import read_labels

from research.corpora import work_folder
from research.fuzzing.mutation import mutate_text
from research.fuzzing.soundness import check_soundness

SUFFIXES = {
    "midi": ".mid",
    "musicxml": ".musicxml",
    "kern": ".krn",
    "mei": ".mei",
    "abc": ".abc",
    "labels": ".csv",
}
SLOW_SECONDS = 3
_EXAMPLES = Path(str(files(melodicity) / "examples"))
_SEEDS = Path(__file__).with_name("seeds")


def score_target(suffix: str) -> Callable[[bytes], None]:
    def read(data: bytes) -> None:
        score = loads(data, name=f"input{suffix}")
        check_soundness(score)
        analyze(score, method=list(METHODS)[len(data) % len(METHODS)]).to_dict()

    return read


def label_target(folder: Path) -> Callable[[bytes], None]:
    sheet = shutil.copytree(_EXAMPLES, folder / "scores", dirs_exist_ok=True) / "labels.csv"

    def read(data: bytes) -> None:
        names = {row.file for row in read_rows(data, str(sheet))}
        if not any(sign in name for name in names for sign in ("/", "\\", "~", "..")):  # stay in the folder
            sheet.write_bytes(data)
            read_labels(sheet)

    return read


def main(target: str, seconds: float) -> None:
    suffix, folder = SUFFIXES[target], work_folder(f"fuzzing/{target}")
    inputs = work_folder(f"fuzzing/{target}/inputs")
    for seed in _SEEDS.glob(f"*{suffix}"):
        shutil.copy(seed, inputs)
    read = label_target(folder) if target == "labels" else score_target(suffix)
    faults: set[str] = set()
    runs, deadline = 0, time.process_time() + seconds

    def record(kind: str, data: bytes, detail: str) -> None:
        if kind not in faults:
            faults.add(kind)
            (path := folder / f"{kind}{suffix}").write_bytes(data)
            print(f"{path}: {detail}", flush=True)

    def try_input(data: bytes) -> None:
        nonlocal runs
        runs, start = runs + 1, time.process_time()
        try:
            read(data)
        except MelodicityError:
            pass
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            record(
                f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}", data, repr(error)[:200]
            )
        if (now := time.process_time()) - start > SLOW_SECONDS:
            record("slow", data, f"{now - start:.0f} s")
        if now > deadline:  # libFuzzer counts wall time, and never returns
            print(f"{target}: {runs:,} inputs, {len(faults)} kinds of fault", flush=True)
            os._exit(bool(faults))

    warnings.simplefilter("error", RuntimeWarning)  # NumPy's overflows and invalid values
    options = ["fuzz", str(inputs), "-max_len=5000", "-verbosity=0", f"-artifact_prefix={folder}/"]
    mutator = {} if target == "midi" else {"custom_mutator": mutate_text}
    atheris.Setup(options, try_input, **mutator)
    atheris.Fuzz()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=SUFFIXES)
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time")
    main(**vars(parser.parse_args()))
