"""The Snakemake command that `retold run` and `retold verify` give."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import yaml
from platformdirs import user_cache_path

from retold.core.processes import run_captured
from retold.errors import Problem, RetoldError, suggest
from retold.paths import BUNDLE, FAILURES, PROGRESS_VARIABLE, SNAKEFILE, VERIFYING_VARIABLE

PROFILES = BUNDLE / "workflow" / "profiles"
STAGES = ("prompts", "collect", "tables", "all", "download_models", "fetch_questions")
OUTER_RUN = (VERIFYING_VARIABLE, PROGRESS_VARIABLE, "SNAKEMAKE_PROFILE")
# See logger.py.
DISPLAY = ("--logger=retold",)


def run_command(
    directory: Path,
    arguments: Sequence[str],
    offline: bool = False,
    draw_anew: bool = False,
    keep_replies: bool = False,
    verbose: bool = False,
) -> list[str]:
    """What `retold run` starts. `arguments` are a stage or a rule, and any for Snakemake."""
    named = bool(arguments) and not arguments[0].startswith("-")
    target, extra = (arguments[0], arguments[1:]) if named else (None, arguments)
    if target and target not in STAGES and target.isidentifier():
        snakefile, fix = own_snakefile(directory), suggest(target, STAGES)
        slip = snakefile and fix.startswith("Did") and target.encode() not in snakefile.read_bytes()
        if slip or not snakefile:
            raise RetoldError(Problem(f"There is no stage or rule '{target}'.", fix))
    own = not set(arguments) <= set(STAGES)
    switches = [*["draw_anew"] * draw_anew, *["keep_replies"] * keep_replies]
    extra = [*([] if verbose else DISPLAY), *extra]
    return snakemake_command(directory, target, offline, extra, own, switches)


def snakemake_command(
    directory: Path,
    target: str | None,
    offline: bool = False,
    extra: Sequence[str] = (),
    own: bool = False,
    switches: Sequence[str] = (),
) -> list[str]:
    """The installed workflow, or with `own` the study's Snakefile, which can run anything.

    `switches` are keys of the config to turn on for this run.
    """
    _require_cache()
    snakefile = (own and own_snakefile(directory)) or SNAKEFILE
    command = [sys.executable, "-P", "-m", "retold.workflow.quick_start"]
    command += [target] if target else []
    command += ["--snakefile", str(snakefile), "--directory", str(directory)]
    extra = [part for word in extra for part in _split_profile(word)]
    if "--profile" not in extra and (standing := os.environ.get("SNAKEMAKE_PROFILE")):
        extra += ["--profile", standing]
    # Later profiles override earlier ones, whereas a workflow's profile would override all.
    defaults = ["--profile", str(PROFILES / "default")] if "--profile" in extra else _as_options()
    command += [*defaults, "--workflow-profile", "none"]
    for at in [at + 1 for at, word in enumerate(extra[:-1]) if word == "--profile"]:
        if not Path(extra[at]).exists() and (PROFILES / extra[at]).is_dir():
            extra[at] = str(PROFILES / extra[at])
    for setting in [f"{key}=True" for key in (*["offline"] * offline, *switches)]:
        # Snakemake keeps only the last --config, so the setting joins the user's if there is one.
        given = [at for at, word in enumerate(extra) if word in ("--config", "-C")]
        if not given:
            given, extra = [len(extra)], [*extra, "--config"]
        extra.insert(given[-1] + 1, setting)
    return [*command, *extra]


def rebuild_tables(copy: Path, variables: Mapping[str, str]) -> None:
    """Runs the installed workflow here and now, whatever profile the user has."""
    environment = {k: v for k, v in os.environ.items() if k not in OUTER_RUN} | dict(variables)
    command = snakemake_command(copy, "tables", extra=["--profile", str(PROFILES / "default")])
    run = run_captured(command, cwd=copy, env=environment)
    if run.returncode:
        said = "".join(path.read_text("utf-8") for path in (copy / FAILURES).glob("*"))
        cause = f"The tables could not be rebuilt.\n{said or run.stderr[-2000:]}"
        raise RetoldError(Problem(cause))


def is_up_to_date(directory: Path) -> bool:
    """Whether `retold run` would have nothing to do, by Snakemake's own dry run."""
    extra = ["--profile", str(PROFILES / "default"), "--dry-run"]
    command = snakemake_command(directory, "all", extra=extra)
    run = run_captured(command)
    return "Nothing to be done" in run.stdout + run.stderr


def own_snakefile(directory: Path) -> Path | None:
    places = (directory / "Snakefile", directory / "workflow" / "Snakefile")
    return next((path for path in places if path.is_file()), None)


def _as_options() -> list[str]:
    """The default profile. Given as one, Snakemake would announce it at every run."""
    settings = yaml.safe_load((PROFILES / "default" / "config.yaml").read_bytes())
    return [f"--{key}" if it is True else f"--{key}={it}" for key, it in settings.items()]


def _split_profile(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--profile=") else [word]


def _require_cache() -> None:
    cache = user_cache_path("snakemake")
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    if not os.access(cache, os.W_OK):
        cause = f"Snakemake keeps a cache in {cache}, which cannot be written."
        fix = "Name a folder that can: `export XDG_CACHE_HOME=/scratch/me/cache`."
        raise RetoldError(Problem(cause, fix))
