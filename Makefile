BIN := .venv/bin

.PHONY: setup setup-dev demo test lint

setup:
	@sh scripts/setup.sh requirements.lock

setup-dev: setup
	@sh scripts/setup.sh requirements-dev.lock

demo: setup
	@$(BIN)/monitor demo

test: setup-dev
	$(BIN)/pytest -n auto

lint: setup-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
