PYTHON ?= python3
PORT ?= 8080
BIN := .venv/bin

.PHONY: install run test test-services lint

run: install
	@exec $(BIN)/monitor demo --dags dags --port $(PORT)

test: install
	$(BIN)/pytest -n 2 --dist loadfile

test-services: install
	$(BIN)/pytest -m services

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed
	@$(BIN)/python -m airflow_provider_monitor.fetch.chromium

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c constraints.txt -e . --group dev
	touch $@
