# Each target sets up what it needs in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
CACHE ?= .work
DEALS ?= 30
BIOME := @biomejs/biome@2.6.12
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist loadscope

# Many containers set this, and then each command that a test starts compiles the whole package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-full lint evaluate fit bench soak train packages

demo: $(VENV)/.basic
	$(BIN)/speedref demo $(ARGS)

test: $(VENV)/.test
	$(PYTEST) -m "not full"

test-full: $(VENV)/.full
	$(PYTEST) -m full

lint: $(VENV)/.full $(VENV)/.biome
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(VENV)/node_modules/.bin/biome ci --error-on-warnings --no-errors-on-unmatched

evaluate: $(VENV)/.test
	$(BIN)/python -m evaluation.accuracy --deals $(DEALS) --cache $(CACHE) $(ARGS)
	$(BIN)/python -m evaluation.accuracy --fresh --hard --noisy-deals 0 --cache $(CACHE)
	$(BIN)/python -m evaluation.endings --cache $(CACHE)
	$(BIN)/python -m evaluation.rates --cache $(CACHE)
	$(BIN)/python -m evaluation.levels
	$(BIN)/python -m evaluation.projected_game

fit: $(VENV)/.full
	$(BIN)/python -m evaluation.corpus --cache $(CACHE) $(if $(ART),--art "$(ART)")
	$(BIN)/python -m evaluation.fitting --cache $(CACHE) $(ARGS)

bench: $(VENV)/.full
	$(BIN)/python -m evaluation.benchmarks.cost --cache $(CACHE) $(ARGS)
	$(BIN)/python -m evaluation.benchmarks.instructions --cache $(CACHE)
	$(BIN)/python -m evaluation.benchmarks.input_cost
	$(BIN)/python -m evaluation.benchmarks.table_speed
	$(BIN)/python -m evaluation.benchmarks.film_cost
	$(BIN)/python -m evaluation.benchmarks.phone_route --cache $(CACHE)
	$(BIN)/python -m evaluation.benchmarks.log_speed
	$(BIN)/python -m evaluation.benchmarks.many_tables

soak: $(VENV)/.test
	$(BIN)/python -m tests.soak $(ARGS)

# Without the MALLOC settings glibc hands every large tensor back to the kernel, and training takes half as long again.
train: $(VENV)/.full
	MALLOC_MMAP_THRESHOLD_=2000000000 MALLOC_TRIM_THRESHOLD_=4000000000 \
		$(BIN)/python -m models.training --cache $(CACHE) $(if $(ART),--art "$(ART)") $(ARGS)

# Debian's card decks and fonts for `train` and `evaluate`, and the browser and emulators for `test-full`. Run it as root.
packages:
	apt-get update --quiet
	cat models/training/debian-packages.txt tests/debian-packages.txt \
		| xargs apt-get install --quiet --yes --no-install-recommends
	command -v npm || apt-get install --quiet --yes --no-install-recommends npm

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.basic: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	touch $@

$(VENV)/.test: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e ".[test]"
	touch $@

$(VENV)/.full: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e ".[test,full,lint,train]"
	touch $@

$(VENV)/.biome: Makefile | $(BIN)/python
	npm install --silent --no-save --no-package-lock --prefix $(VENV) $(BIOME)
	touch $@
