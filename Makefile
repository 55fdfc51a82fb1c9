PYTHON ?= python3

# The tests start many processes, and each would compile the same modules again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test

demo: .venv-demo/installed
	rm -rf demo-vault
	.venv-demo/bin/python examples/demo.py demo-vault
	@echo; echo "Open demo-vault/Memory/Home.md in any editor, or the folder in Obsidian."

test: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/pytest -q -n 2 --dist worksteal

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

# torch comes first and alone, so that a CPU build which pip can see is preferred to the CUDA one.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --no-compile torch==2.13.0 uv
	.venv/bin/uv pip install --quiet --python .venv --editable '.[models,mcp,otel,sentry,dev]' hermes-agent==0.19.0
	touch $@
