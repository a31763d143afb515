"""What a program can do with a study. docs/api.md describes it.

Each function takes the study's folder and returns a record. Nothing is printed, and a problem that
the user can mend is raised as a `RetoldError`.
"""

from retold.api.planning import Check, ModelPlan, Plan, Range, check, plan
from retold.api.progress import Status, status
from retold.api.running import Run, StartedRun, run, start
from retold.api.tables import TABLE_NAMES, Finding, Results, load_results, load_table, results

__all__ = [
    "TABLE_NAMES",
    "Check",
    "Finding",
    "ModelPlan",
    "Plan",
    "Range",
    "Results",
    "Run",
    "StartedRun",
    "Status",
    "check",
    "load_results",
    "load_table",
    "plan",
    "results",
    "run",
    "start",
    "status",
]
