#!/usr/bin/env bash
# Builds the pinned environment in $1, then writes the stamp $2. Called by ./run.
set -euo pipefail
home=$1 stamp=$2
envs=$(cd "$(dirname "$0")" && pwd)
trap 'echo "retold: set-up stopped. Run the same command to start it again." >&2' ERR

# Two first calls must not build into one folder. The lock dies with its holder.
if command -v flock >/dev/null; then
    exec 9>"$home.lock"
    flock 9
    [ "$(cat "$home/stamp" 2>/dev/null)" != "$stamp" ] || exit 0
fi

echo "retold: building the environment in $home (once; about 5 GB)" >&2
rm -rf "$home"
mkdir -p "$home"

conda_tool=$(command -v micromamba || command -v mamba || command -v conda || true)
if [ -z "$conda_tool" ]; then
    python=$(command -v python3 || command -v python) || {
        echo "retold: install Python 3.10 or later, or micromamba, and run this again." >&2
        exit 1
    }
    pip=("$python" -m pip)
    if ! "${pip[@]}" --version >/dev/null 2>&1; then
        "$python" -m venv "$home/bootstrap/venv"
        pip=("$home/bootstrap/venv/bin/python" -m pip)
    fi
    "${pip[@]}" install --quiet --target "$home/bootstrap/lib" "py-rattler>=0.15,<1"
    # py-rattler's threads can crash the interpreter at exit, so the binary decides success.
    PYTHONPATH="$home/bootstrap/lib" "$python" "$envs/fetch_micromamba.py" "$home/bootstrap/tool" ||
        [ -x "$home/bootstrap/tool/bin/micromamba" ]
    conda_tool=$home/bootstrap/tool/bin/micromamba
fi

# Every package is pinned to its build where a list exists for the platform.
pins=$envs/conda-$(uname -s)-$(uname -m).txt
if [ ! -f "$pins" ]; then
    pins=$home/specs.txt
    sed -n '/^dependencies:/,$s/^  - //p' "$envs/environment.yaml" >"$pins"
fi
"$conda_tool" create --yes --quiet --prefix "$home/env" \
    --override-channels --channel conda-forge --file "$pins"

install=("$home/env/bin/uv" pip install --quiet --python "$home/env/bin/python" --no-deps)
"${install[@]}" --require-hashes --compile-bytecode -r "$envs/requirements.txt"
"${install[@]}" --no-build-isolation --editable "$envs/../.."
# A wheel such as pyarrow's would load the system's older C++ library, and torch or R then fails.
if [ -e "$home/env/lib/libstdc++.so.6" ]; then
    packages=$("$home/env/bin/python" -c "import site; print(site.getsitepackages()[0])")
    echo 'import ctypes, sys; ctypes.CDLL(sys.base_prefix + "/lib/libstdc++.so.6")' \
        >"$packages/own-cxx-library.pth"
fi
# PYTHONDONTWRITEBYTECODE may be set, and every job would then compile what it imports.
"$home/env/bin/python" -m compileall -q -j 0 "$envs/../retold"

echo "$stamp" >"$home/stamp"
