# Each target sets up what it needs in .venv. Use another Python with: make PYTHON=python3.12 ...
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP_INSTALL := pip install --quiet --disable-pip-version-check
INSTALL := $(BIN)/python -m $(PIP_INSTALL)
# The release that the shipped weights were trained and exported with.
TORCH := torch==2.13.0

PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 PYTEST_ADDOPTS="-q -n auto --maxprocesses 4"
BIOME := npx --yes @biomejs/biome@2.3.8

.PHONY: demo app test test-lowest lint wheel model benchmark

demo: $(VENV)/.base
	$(BIN)/melodicity analyze src/melodicity/examples/song.mid --explain

app: $(VENV)/.base
	$(BIN)/melodicity serve

test: $(VENV)/.development
	$(PYTEST) $(BIN)/pytest

# The browser and the corpora try our own code, not the libraries', so this run leaves them out.
test-lowest: $(VENV)-lowest/.development
	MELODICITY_CORPORA= $(PYTEST) $(VENV)-lowest/bin/pytest

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIOME) ci --error-on-warnings

wheel:
	rm -rf build/wheel
	$(PYTHON) -m venv build/wheel
	build/wheel/bin/pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist .
	build/wheel/bin/pip install --quiet --disable-pip-version-check --no-compile $$(ls -t dist/*.whl | head -1)
	cd build/wheel && for music in lib/python*/site-packages/melodicity/examples/*.*; do \
	    bin/melodicity extract $$music -o tune.musicxml --rest rest.mid && \
	    bin/melodicity report $$music -o page.html || exit 1; done
	cd build/wheel && for method in friberg soum-fontez; do bin/melodicity analyze rest.mid --method $$method || exit 1; done

model: $(VENV)/.development
	$(BIN)/python -m research.recipes.default

benchmark: $(VENV)/.development
	for name in known_tunes accuracy lesson karaoke downbeats search keys_and_hands; do \
	    $(BIN)/python -m research.benchmarks.$$name || exit 1; done

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable ".[abc]"
	touch $@

$(VENV)/.development: pyproject.toml | $(BIN)/python
	$(INSTALL) --no-compile $(TORCH) --editable ".[test,browser,lint]"
	touch $@

# typer goes in last: lytk asks for a newer one for its own command, which melodicity does not run.
$(VENV)-lowest/.development: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(PYTHON) .ci/lowest_versions.py | grep -v ^typer > $(@D)/constraints.txt
	$(@D)/bin/python -m $(PIP_INSTALL) --no-compile --constraint $(@D)/constraints.txt --editable ".[test]"
	$(@D)/bin/python -m $(PIP_INSTALL) --no-compile --no-warn-conflicts $$($(PYTHON) .ci/lowest_versions.py | grep ^typer)
	touch $@
