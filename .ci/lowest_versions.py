"""Prints pip constraints that hold each requirement in pyproject.toml at its lowest version."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirements in (project["dependencies"], *project["optional-dependencies"].values()):
    for requirement in requirements:
        if bound := re.match(r"([\w-]+)(?:\[\w+\])?>=([\d.]+)", requirement):
            print(f"{bound[1]}=={bound[2]}")
