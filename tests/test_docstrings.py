"""Runs the examples in the docstrings, each module's in a folder that holds the bundled music."""

import doctest
import shutil
from importlib import import_module
from importlib.resources import files
from pathlib import Path

import pytest

import melodicity

PACKAGE = Path(melodicity.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("module", MODULES)
def test_examples_run(module, tmp_path, monkeypatch):
    shutil.copytree(files("melodicity") / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    result = doctest.testmod(import_module(module), extraglobs={"melodicity": melodicity}, optionflags=flags)
    assert result.attempted
    assert not result.failed
