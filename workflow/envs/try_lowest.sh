#!/usr/bin/env bash
# Checks the lower bounds in pyproject.toml: ./run workflow/envs/try_lowest.sh
# Installs the oldest version that each allows into a scratch environment, and runs tests that use
# every library. It takes about a quarter of an hour, and downloads 3 GB.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

try() {
    local python=$1 extras=$2
    shift 2
    uv venv --quiet --clear --python "$python" "$scratch"
    uv pip install --quiet --python "$scratch" --resolution lowest-direct --editable ".[$extras]"
    uv pip install --quiet --python "$scratch" pytest pytest-xdist hypothesis
    WARM_START= "$scratch/bin/python" -m pytest --numprocesses=0 "$@"
}

try "$(command -v python3.11 || echo python)" app tests/report/test_methods_text.py tests/text \
    tests/reading tests/calls/test_outside.py tests/measures/test_values.py tests/coding/test_llm.py \
    tests/sheets/test_export.py tests/workflow/test_display.py tests/app/test_runs.py
# Apart, since these extras raise some of the other bounds. Only this Python can load the pinned R.
try python local,lme4,slurm tests/workflow/test_real_model.py
