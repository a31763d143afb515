#!/usr/bin/env bash
# Checks the lower bounds in pyproject.toml: ./run workflow/envs/try_lowest.sh [TESTS...]
# Installs the oldest version that each allows into a scratch environment, with the page's extra, and
# runs tests that use every library, among them a small simulated study.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
uv venv --quiet --python "$(command -v python3.11 || echo python)" "$scratch"
uv pip install --python "$scratch" --resolution lowest-direct --editable '.[app]'
uv pip install --quiet --python "$scratch" pytest pytest-xdist hypothesis
[ $# -gt 0 ] || set -- tests/report/test_methods_text.py tests/text tests/reading \
    tests/calls/test_outside.py tests/measures/test_values.py tests/coding/test_llm.py \
    tests/sheets/test_export.py
"$scratch/bin/python" -m pytest --numprocesses=0 "$@"
