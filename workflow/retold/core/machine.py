"""What this machine has for running models, and how its terminal is used."""

import ctypes
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from retold.errors import Problem, RetoldError

NOT_INSTALLED = "not installed"


def require_local_libraries(user: str) -> None:
    if missing := [name for name in ("torch", "transformers") if find_spec(name) is None]:
        cause = f"{user} needs {' and '.join(missing)}."
        fix = 'Add the extra retold[local]: in a clone, `uv tool install --force ".[app,local]"`.'
        raise RetoldError(Problem(cause, fix))


def setting_command(variable: str, value: str) -> str:
    """What the user types to set an environment variable: in PowerShell, or in a Unix shell."""
    return f'$env:{variable}="{value}"' if sys.platform == "win32" else f"export {variable}={value}"


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def cpu_has_bfloat16() -> bool:
    """Without these instructions bfloat16 is emulated, and slower than float32."""
    if os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper().startswith("AVX2"):
        return False
    info = Path("/proc/cpuinfo")
    flags = info.read_text() if info.exists() else ""
    return "avx512_bf16" in flags or "amx_bf16" in flags


def release_freed_memory() -> None:
    """glibc keeps what tensors free, and a cluster counts it against the job's limit."""
    if os.name == "posix" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def open_files_allowed(wanted: int) -> int:
    """Raises this process's limit on open files towards `wanted`, and returns what it may have."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return wanted
    raised = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
    except (OSError, ValueError):
        return soft
    return raised


@cache
def library_version(name: str) -> str:
    # Slow to import, and most jobs never ask.
    from importlib import metadata

    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return NOT_INSTALLED
