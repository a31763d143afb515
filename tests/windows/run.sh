#!/usr/bin/env bash
# Runs studies with Windows' own Python and wheels, under Wine: ./run tests/windows/run.sh [PYTEST ARGS]
# Needs Debian's wine, wine64 and gcc-mingw-w64-x86-64, and micromamba, mamba or conda.
# It builds in a temporary folder. Name one in RETOLD_WINE to keep the build and use it again.
set -euo pipefail
cd "$(dirname "$0")/../.."
if [ -z "${RETOLD_WINE:-}" ]; then
    RETOLD_WINE=$(mktemp -d)
    scratch=$RETOLD_WINE
fi
export RETOLD_WINE WINEPREFIX=$RETOLD_WINE/wine WINEDEBUG=-all
# No prompts to install Mono or Gecko, and Microsoft's own C runtime in place of Wine's.
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=;ucrtbase=n,b"
trap 'wineserver --kill 2>/dev/null || true; rm -rf "${scratch:-}"' EXIT
python=$RETOLD_WINE/python
# With a space, as in many a user's name.
environment="$RETOLD_WINE/my tools"
pins=workflow/envs/requirements.txt

build() {
    rm -rf "$WINEPREFIX" "$python" "$environment"
    mkdir -p "$WINEPREFIX"
    wine winecfg -v win10 2>/dev/null
    x86_64-w64-mingw32-gcc -shared -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" \
        tests/windows/process_prng.c

    conda_tool=$(PATH=$PATH:.environment/bootstrap/tool/bin command -v micromamba mamba conda | head -1)
    CONDA_OVERRIDE_WIN=10 "$conda_tool" create --yes --quiet --prefix "$python" --platform win-64 \
        --override-channels --channel conda-forge python=3.12
    # It hangs under Wine, and Python's `platform` does without it.
    rm "$python/DLLs/_wmi.pyd"
    # As after `uv tool install`, Python is started through a launcher, whose pid is not its own.
    wine "$python/python.exe" -m venv --without-pip "Z:$environment" </dev/null 2>&1 | cat
}

install=(uv pip install --quiet --python-platform x86_64-pc-windows-msvc --python-version 3.12
    --target "$environment/Lib/site-packages")
stamp=$(cat "$0" pyproject.toml "$pins" | cksum)
if [ "$(cat "$RETOLD_WINE/stamp" 2>/dev/null)" != "$stamp" ]; then
    build
    "${install[@]}" --requirements pyproject.toml --extra app --constraints "$pins" \
        --constraints <(sed -nE 's/^numpy=([^=]+).*/numpy==\1/p' workflow/envs/conda-Linux-x86_64.txt)
    echo "$stamp" >"$RETOLD_WINE/stamp"
fi
"${install[@]}" --no-deps --no-build-isolation --reinstall .

# One server for all commands, or each would start Wine's services again.
wineserver --wait
wineserver --persistent
wine wineboot </dev/null >/dev/null 2>&1
pytest --numprocesses=0 tests/windows/{under_wine,on_a_laptop}.py "$@"
