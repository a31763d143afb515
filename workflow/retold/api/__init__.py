"""What a program can do with a study. docs/api.md describes it.

Each function takes the study's folder and returns a record. Nothing is printed, and a problem that
the user can mend is raised as a `RetoldError`.
"""

from retold.api.batches import Cancelled, PendingBatch, cancel, pending
from retold.api.connecting import Connected, connect
from retold.api.editing import LIKE_A_KEY, ChangedElsewhereError, Settings, edit, settings
from retold.api.forms import Field, Form, form
from retold.api.materials import (
    Material,
    Sheet,
    add_file,
    add_story,
    edit_cells,
    materials,
    replace_file,
    sheet,
)
from retold.api.outlines import Outline, outline
from retold.api.planning import Check, ModelPlan, Plan, Range, check, plan
from retold.api.previews import Prompt, power, prompts
from retold.api.progress import LastRun, Status, progress, status
from retold.api.registering import (
    Amended,
    Locked,
    Preregistration,
    amend,
    archive,
    lock,
    preregistration,
)
from retold.api.replies import LatestReply, ReplyWatcher, Stored
from retold.api.running import Run, StartedRun, run, start
from retold.api.sheets import Imported, export_sheets, import_sheets
from retold.api.starting import draft, init, template
from retold.api.tables import TABLE_NAMES, Finding, Results, load_results, load_table, results
from retold.workflow.ending import Ending
from retold.workflow.run_progress import Progress

__all__ = [
    "LIKE_A_KEY",
    "TABLE_NAMES",
    "Amended",
    "Cancelled",
    "ChangedElsewhereError",
    "Check",
    "Connected",
    "Ending",
    "Field",
    "Finding",
    "Form",
    "Imported",
    "LastRun",
    "LatestReply",
    "Locked",
    "Material",
    "ModelPlan",
    "Outline",
    "PendingBatch",
    "Plan",
    "Preregistration",
    "Progress",
    "Prompt",
    "Range",
    "ReplyWatcher",
    "Results",
    "Run",
    "Settings",
    "Sheet",
    "StartedRun",
    "Status",
    "Stored",
    "add_file",
    "add_story",
    "amend",
    "archive",
    "cancel",
    "check",
    "connect",
    "draft",
    "edit",
    "edit_cells",
    "export_sheets",
    "form",
    "import_sheets",
    "init",
    "load_results",
    "load_table",
    "lock",
    "materials",
    "outline",
    "pending",
    "plan",
    "power",
    "preregistration",
    "progress",
    "prompts",
    "replace_file",
    "results",
    "run",
    "settings",
    "sheet",
    "start",
    "status",
    "template",
]
