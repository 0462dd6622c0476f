PYTHON ?= python3
CORES ?= all
BIN := .venv/bin

.PHONY: demo test test-slurm test-stress lint schemas benchmark

demo: .venv/installed
	$(BIN)/snakemake --cores $(CORES) --quiet rules host reason -- results/demo/mat_rs/metrics.csv
	@printf '\nScores on the simulated town:\n\n'
	@$(BIN)/python scripts/summary.py results/demo/mat_rs

test: .venv/installed
	OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist worksteal

test-slurm: .venv/installed
	$(BIN)/pytest -m slurm tests/cluster

test-stress: .venv/installed
	FUZZ_ROUNDS=1000 $(BIN)/pytest tests/test_fuzz.py
	OMP_WAIT_POLICY=passive $(BIN)/pytest -m stress --numprocesses 2 --dist worksteal tests/workflow

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
	$(BIN)/mypy

schemas: .venv/installed
	$(BIN)/python scripts/schemas.py

benchmark: .venv/installed
	$(BIN)/pip install --quiet --constraint envs/requirements.txt --editable '.[peers]'
	$(BIN)/python benchmarks/kernels.py $(DATA)
	$(BIN)/python benchmarks/pointnet2.py $(DATA)
	$(if $(DATA),$(BIN)/python benchmarks/cut_pursuit.py $(DATA))

.venv/installed: pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --requirement envs/requirements.txt --editable '.[dev]'
	touch $@
