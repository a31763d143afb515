"""Imports follow the data, and the shared stages know no kind, backend or coder by name."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

from retold.core import registry
from retold.paths import PACKAGE
from retold.registration.code import stage_files

FLOW = [
    *("core", "text", "answers", "reading", "study", "calls", "backends", "collecting"),
    *("tables", "checking", "statistics", "registration", "report", "workflow", "replication"),
    *("kinds", "api", "app", "cli", "__main__"),
]
# It turns older formats into today's wherever they are read, so it has no place in the flow.
ANYWHERE = "migrations"
VARYING = ("kinds", "backends")
# The registry, and the commands that are for one kind alone.
MAY_NAME = (*VARYING, "core.registry", "cli.coding", "cli.starting", "cli.sheets")
MAY_NAME += ("api.starting", "api.sheets", "api.materials")
# These are also the names of columns or their values.
ORDINARY_WORDS = {"simulated", "recorded"}
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text()
    )
    for path in PACKAGE.rglob("*.py")
}


def stage(module):
    """The loose modules, errors and paths, come before the flow."""
    name = module.split(".")[0]
    return FLOW.index(name) if name in FLOW else -1


def imported(module):
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "retold":
            for name in node.names:
                whole = f"{node.module}.{name.name}".removeprefix("retold.")
                yield whole if whole in MODULES else node.module.removeprefix("retold.")


def shared_modules():
    return [module for module in MODULES if not module.startswith(MAY_NAME)]


def test_no_import_runs_against_the_flow():
    pairs = [(own, used) for own in MODULES for used in imported(own)]
    pairs = [pair for pair in pairs if not any(it.startswith(ANYWHERE) for it in pair)]
    assert [(own, used) for own, used in pairs if stage(used) > stage(own)] == []
    assert {path.name for path in PACKAGE.glob("[!_]*/")} <= {*FLOW, ANYWHERE}


def test_no_modules_import_each_other_in_a_circle():
    order = TopologicalSorter({module: set(imported(module)) for module in MODULES})
    assert set(order.static_order()) >= set(MODULES)


def test_no_shared_stage_imports_a_kind_or_a_backend():
    pairs = [(own, used) for own in shared_modules() for used in imported(own)]
    assert [(own, used) for own, used in pairs if used.split(".")[0] in VARYING] == []


def test_the_page_knows_a_study_only_through_the_api():
    used = {it for own in MODULES if own.split(".")[0] == "app" for it in imported(own)}
    assert {it for it in used if it.split(".")[0] != "app"} == {"api", "errors", "paths"}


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


JOBS = ["collect", "retold.kinds.chain.jobs.code_batch", "retold.kinds.chain.jobs.measure"]
JOBS += ["tabulate", "estimate", "report"]


def test_a_jobs_code_holds_all_that_pythons_own_parser_finds_it_to_import():
    for job in JOBS:
        files = [name for name in stage_files(job) if name.endswith(".py")]
        own = {name[:-3].replace("/", ".").removesuffix(".__init__") for name in files}
        assert len(own) > 50
        assert {used for module in own for used in imported(module)} - {"retold"} <= own


def test_a_job_does_not_rest_on_the_code_of_a_later_stage():
    later = ["/tables/", "/analysis", "report/"]
    for job, stages in zip(JOBS[:-1], [later] * 3 + [later[1:], later[2:]], strict=True):
        files = stage_files(job) - {"study/analysis.py", "study/analysis_config.py"}
        assert (job, [name for name in files if any(it in name for it in stages)]) == (job, [])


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
