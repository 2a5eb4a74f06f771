PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run test lint proto bench

run: .venv/serving
	$(BIN)/liveness serve $(ARGS)

test: lint .tools/ready
	$(BIN)/pytest $(ARGS)

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .tools/ready .tools/deepface/ready
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ARGS)

proto: .venv/developing
	$(BIN)/python -m grpc_tools.protoc -I proto --python_out=service --pyi_out=service --grpc_python_out=service liveness/v1/liveness.proto

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/serving: pyproject.toml | $(BIN)/python
	$(PIP) -e .
	touch $@

.venv/developing: pyproject.toml | $(BIN)/python
	$(PIP) -e '.[train,dev]'
	touch $@

.tools/deepface/ready:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet 'deepface[api]==0.0.103'
	touch $@

.tools/ready: tests/install-tools | .venv/developing
	tests/install-tools
	touch $@
