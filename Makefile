# Needs only Python and make: uv is installed into .tools, and finds or fetches the Python of .python-version.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
# PyTorch takes 6 GB, so it gets an environment of its own outside the checkout.
TORCH_ENV ?= $(HOME)/.cache/paraph/torch-env

.PHONY: demo test lint test-training bench accuracy scan-weights torch corpora

demo: .venv/ready  ## Verify a genuine and a forged example, and write their evidence to build/
	$(BIN)/paraph verify examples/genuine.png --ref examples/references --report build/genuine.html
	$(BIN)/paraph verify examples/forged.png --ref examples/references --report build/forged.html; test $$? -eq 11

test: .venv/ready-to-test  ## With PARAPH_CORPORA set, also the tests on public corpora
	$(BIN)/pytest -n auto

lint: .venv/ready-to-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test-training: torch
	$(TORCH_ENV)/bin/pytest -m torch

bench: corpora torch .venv/ready-to-test  ## Timings; see docs/speed.md
	set -e; for part in scans interfaces traces pages methods batch identification service; do \
		PARAPH_TORCH_PYTHON=$(TORCH_ENV)/bin/python $(BIN)/python benchmarks/$$part.py; done

accuracy: corpora .venv/ready  ## Error rates; see docs/accuracy.md
	set -e; for part in scan trace page clutter calibration; do $(BIN)/python benchmarks/$${part}_accuracy.py; done

scan-weights: corpora torch  ## Remake the scan network that ships, and its calibration
	$(TORCH_ENV)/bin/paraph train --from-scratch --output runs/scans.onnx $(addprefix $(PARAPH_CORPORA)/,\
		bhsig260-hindi sigcomp2011-dutch utsig sigcomp2009-scans svc2004-task1)
	cp runs/scans.onnx runs/scans.safetensors src/paraph/models/
	cp runs/scans.onnx.calibration src/paraph/models/calibrations/default-scan.json

corpora:
	@test -d "$(PARAPH_CORPORA)" || { echo "Set PARAPH_CORPORA to the folder of corpora." >&2; exit 2; }

torch: $(UV)
	UV_PROJECT_ENVIRONMENT=$(TORCH_ENV) $(UV) sync --quiet --all-extras

.venv/ready: pyproject.toml | $(UV)
	$(UV) sync --quiet --no-dev --inexact
	@touch $@

.venv/ready-to-test: pyproject.toml | $(UV)
	$(UV) sync --quiet --extra all
	@touch $@

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv
