#!/usr/bin/env bash
# Rewrites requirements.txt from pyproject.toml: ./run workflow/envs/pin.sh [--upgrade]
# torch, rpy2 and numpy come from conda-forge, where they are built against its R and BLAS.
set -euo pipefail
cd "$(dirname "$0")/../.."
uv pip compile pyproject.toml --all-extras \
    --excludes <(printf '%s\n' torch rpy2 numpy) --python-version 3.12 \
    --generate-hashes --no-header --no-annotate --quiet \
    --output-file workflow/envs/requirements.txt "$@"
