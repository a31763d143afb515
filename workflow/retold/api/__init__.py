"""What a program can do with a study. docs/api.md describes it.

Each function takes the study's folder and returns a record. Nothing is printed, and a problem that
the user can mend is raised as a `RetoldError`.
"""

from retold.api.batches import Cancelled, PendingBatch, cancel, pending
from retold.api.connecting import Connected, connect
from retold.api.planning import Check, ModelPlan, Plan, Range, check, plan
from retold.api.progress import Status, status
from retold.api.running import Run, StartedRun, run, start
from retold.api.tables import TABLE_NAMES, Finding, Results, load_results, load_table, results

__all__ = [
    "TABLE_NAMES",
    "Cancelled",
    "Check",
    "Connected",
    "Finding",
    "ModelPlan",
    "PendingBatch",
    "Plan",
    "Range",
    "Results",
    "Run",
    "StartedRun",
    "Status",
    "cancel",
    "check",
    "connect",
    "load_results",
    "load_table",
    "pending",
    "plan",
    "results",
    "run",
    "start",
    "status",
]
