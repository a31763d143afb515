"""Imports follow the data: a stage may use those before it, and none after."""

import ast
import subprocess
import sys

from retold.paths import PACKAGE

FLOW = [
    *("reading", "study", "calls", "experiments", "coding", "tables", "sheets", "statistics"),
    *("power", "preregistration", "report", "jobs", "pipeline"),
    *("replication", "osf", "standalone", "api", "cli", "__main__"),
]


def stage(module):
    """Modules outside the flow, such as errors and files, come before it."""
    name = module.split(".")[0]
    return FLOW.index(name) if name in FLOW else -1


def test_no_import_runs_against_the_flow():
    backwards = []
    for path in PACKAGE.rglob("*.py"):
        own = ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("retold."):
                used = node.module.removeprefix("retold.")
                backwards += [(own, used)] * (stage(used) > stage(own))
    assert backwards == []
    assert {path.name for path in PACKAGE.glob("[!_]*/")} <= set(FLOW)


def test_loading_the_snakefile_imports_no_heavy_library():
    code = "import sys, retold.pipeline.pipeline, retold.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "openai", "litellm", "torch", "pymer4"} & set(loaded)
