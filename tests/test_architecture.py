"""Imports follow the data, and the shared stages know no kind, backend or coder by name."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

from retold.core import registry
from retold.paths import PACKAGE

FLOW = [
    *("text", "answers", "reading", "study", "calls", "backends", "migrations", "collecting"),
    *("coding", "coders", "measures"),
    *("tables", "sheets", "statistics", "power", "preregistration", "report", "jobs", "pipeline"),
    *("replication", "kinds", "osf", "drafting", "coder_commands", "api", "cli", "__main__"),
]
VARYING = ("kinds", "backends", "coders")
# The 2023 study's importer makes a study of particular kinds.
MAY_NAME = (*VARYING, "registry", "osf")
# These are also the names of columns or their values.
ORDINARY_WORDS = {"chain", "simulated", "recorded"}
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text()
    )
    for path in PACKAGE.rglob("*.py")
}


def stage(module):
    """Modules outside the flow, such as errors and files, come before it."""
    name = module.split(".")[0]
    return FLOW.index(name) if name in FLOW else -1


def imported(module):
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "retold":
            for name in node.names:
                whole = f"{node.module}.{name.name}".removeprefix("retold.")
                yield whole if whole in MODULES else node.module.removeprefix("retold.")


def shared_modules():
    return [module for module in MODULES if module.split(".")[0] not in MAY_NAME]


def test_no_import_runs_against_the_flow():
    pairs = [(own, used) for own in MODULES for used in imported(own)]
    assert [(own, used) for own, used in pairs if stage(used) > stage(own)] == []
    assert {path.name for path in PACKAGE.glob("[!_]*/")} <= set(FLOW)


def test_no_modules_import_each_other_in_a_circle():
    order = TopologicalSorter({module: set(imported(module)) for module in MODULES})
    assert set(order.static_order()) >= set(MODULES)


def test_no_shared_stage_imports_a_kind_a_backend_or_a_coder():
    pairs = [(own, used) for own in shared_modules() for used in imported(own)]
    assert [(own, used) for own, used in pairs if used.split(".")[0] in VARYING] == []


def test_no_shared_stage_compares_anything_with_such_a_name():
    names = {*registry.KINDS, *registry.BACKENDS, *registry.CODERS}
    found = []
    for module in shared_modules():
        for node in ast.walk(MODULES[module]):
            if isinstance(node, ast.Compare):
                about_a_kind = any(word in ast.unparse(node) for word in ("kind", "backend"))
                forbidden = names if about_a_kind else names - ORDINARY_WORDS
                constants = {it.value for it in ast.walk(node) if isinstance(it, ast.Constant)}
                found += [(module, name) for name in constants & forbidden]
    assert found == []


def test_loading_the_snakefile_imports_no_heavy_library():
    code = (
        "import sys, retold.workflow.pipeline, retold.cli.main, retold.tables.catalogue;"
        "from retold.study.schema import load_schema; load_schema('config'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "openai", "litellm", "torch", "pymer4"} & set(loaded)


def test_the_report_loads_no_library_of_statistics_and_paints_only_on_demand():
    kinds = "".join(f"import retold.{name};" for name in MODULES if name.endswith(".report"))
    code = f"import sys, retold.workflow.jobs.report; {kinds} print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "statsmodels", "matplotlib"} & set(loaded)
