"""Where things are: in the package, and in a study's folder."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the checkout's layout under bundled/.
BUNDLE = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent.parent
SNAKEFILE = BUNDLE / "workflow" / "Snakefile"

CONFIG = Path("config/config.yaml")
PROMPTS = Path("resources/prompts")
RESPONSES = Path("resources/responses")
EXCLUSIONS = Path("resources/exclusions.csv")
SCORES = Path("resources/scores")
MT_BENCH_QUESTIONS = Path("resources/mt-bench/question.jsonl")
FIRST_RUN_EFFECTS = Path("resources/first-run/effects.parquet")
LOCK = Path("preregistration.lock.json")
PREREGISTRATION = Path("preregistration.md")
AMENDMENTS = Path("amendments.jsonl")
JOURNAL = Path("journal.jsonl")
SHEETS = Path("sheets")
RESULTS = Path("results")
TABLES = RESULTS / "tables"
RUN_STATE = Path(".snakemake/retold")
FIRST_PROMPTS = RESULTS / "first-prompts.csv"
REPORT = RESULTS / "report.html"
PROVENANCE = RESULTS / "provenance.json"
DICTIONARY = RESULTS / "dictionary.csv"
REFIT_SCRIPT = RESULTS / "refit.R"
LOAD_SCRIPT = RESULTS / "load.R"
WORK = RESULTS / "work"
COLLECTED = WORK / "collected"
PAINTED = WORK / "figures"
RECOMPUTED = WORK / "as-registered"
CALLS_MADE = WORK / "calls-made.json"
IN_BRIEF = WORK / "in-brief.json"
CALL_SETTINGS = RUN_STATE / "call-settings.json"
# Holds the name of a supervisor that was told to stop.
STOP = RUN_STATE / "stop"
# Each job holds a lock in here, since it outlives a killed run until its replies are stored.
JOB_LOCKS = RUN_STATE / "job-locks"
FAILURES = RUN_STATE / "failures"
# A file for each job of this run that waits for a batch, with the calls that it has queued.
OUTBOX = RUN_STATE / "outbox"
# What the run at work, or the last one, has done: as a whole, and a file for each job.
PROGRESS = RUN_STATE / "progress" / "run.json"
JOB_PROGRESS = PROGRESS.with_name("jobs")
ENDING = PROGRESS.with_name("ending.json")
SETBACKS = RUN_STATE / "batch-setbacks.json"

# Snakemake's host and process id, for its jobs.
SUPERVISOR_VARIABLE = "RETOLD_SUPERVISOR"
# The folder for jobs' progress, if the run shows a display of its own.
PROGRESS_VARIABLE = "RETOLD_PROGRESS"
# Set by `retold verify`, to the provenance file of the run that it rebuilds.
VERIFYING_VARIABLE = "RETOLD_VERIFYING"
# Set by the rule `as_registered`, to the design that it runs in place of a config.
REGISTERED_VARIABLE = "RETOLD_REGISTERED"
