"""The Snakemake command that `retold run` and `retold verify` give."""

import sys
from collections.abc import Sequence
from pathlib import Path

from retold.paths import BUNDLE, SNAKEFILE

PROFILES = BUNDLE / "workflow" / "profiles"


def snakemake_command(
    directory: Path, target: str, offline: bool = False, extra: Sequence[str] = ()
) -> list[str]:
    """Always the installed workflow: a study's own Snakefile and profiles are never run."""
    command = [sys.executable, "-P", "-m", "snakemake", target, "--snakefile", str(SNAKEFILE)]
    command += ["--directory", str(directory), "--workflow-profile", str(PROFILES / "default")]
    extra = list(extra)
    if "--profile" in extra[:-1]:
        at = extra.index("--profile") + 1
        if not Path(extra[at]).exists() and (PROFILES / extra[at]).is_dir():
            extra[at] = str(PROFILES / extra[at])
    if offline:
        # Snakemake keeps only the last --config, so the setting joins the user's if there is one.
        given = [at for at, word in enumerate(extra) if word in ("--config", "-C")]
        if not given:
            given, extra = [len(extra)], [*extra, "--config"]
        extra.insert(given[-1] + 1, "offline=True")
    return [*command, *extra]
