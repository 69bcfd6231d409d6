PYTHON ?= python3
PORT ?= 8080
BIN := .venv/bin

.PHONY: docs soak install run test test-services test-postgres test-package test-airflows cluster bench accuracy lint

run: install
	@exec $(BIN)/monitor demo --dags dags --port $(PORT)

test: install
	$(BIN)/pytest -n 2 --dist loadfile

test-services: install
	$(BIN)/pytest -m services

test-postgres: install
	$(BIN)/pytest -n 2 --dist loadfile --postgres tests/store tests/pipeline

test-package: install
	$(BIN)/pytest -m deployment tests/deployment/test_package.py

test-airflows: install
	$(BIN)/pytest -m deployment --postgres tests/deployment/test_airflow_releases.py

cluster: install
	$(BIN)/pytest -m deployment --postgres --quiet --capture=no tests/deployment/test_cluster.py

bench: install
	$(BIN)/python -m benchmarks $(or $(CORPUS),$(error name the saved pages, as in `make bench CORPUS=folder`)) $(OPTIONS)

accuracy: install
	$(BIN)/python -m benchmarks.accuracy $(or $(CORPUS),$(error name the saved pages, as in `make accuracy CORPUS=folder`)) $(OPTIONS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/python docs/make_reference.py

soak: install
	$(BIN)/python -m tests.soak

# uv leaves an editable package uncompiled, and under PYTHONDONTWRITEBYTECODE every process would compile it again.
install: .venv/installed
	@$(BIN)/python -m compileall -q airflow_provider_monitor
	@$(BIN)/python -m airflow_provider_monitor.fetch.chromium

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c constraints.txt -e . --group dev
	touch $@
