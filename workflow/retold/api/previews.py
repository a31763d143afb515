"""What a study will ask, and what it could find. Nothing here calls a model."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from retold.collecting.batches import plan_batches
from retold.workflow.admission import admit
from retold.workflow.jobs.prompts import Listener, place_of

if TYPE_CHECKING:
    from retold.statistics.power.files import Power


@dataclass(frozen=True)
class Prompt:
    experiment: str
    model: str
    # Of the first call that sends it, and how many do.
    place: str
    calls: int
    # Each role, with its text.
    messages: tuple[tuple[str, str], ...]


def prompts(directory: str | Path = ".") -> tuple[Prompt, ...]:
    """Each prompt that depends on no reply, exactly as it will be sent."""
    checked, listener = admit(Path(directory)), Listener(Path(directory))
    size = checked.run_settings.shard_size
    for batch in plan_batches(checked.study, checked.draw_label, size).values():
        asyncio.run(listener.walk(batch))
    return tuple(
        Prompt(
            str(ask.identity.get("experiment", "")),
            ask.model,
            place_of(ask.identity),
            listener.calls[prompt],
            tuple((it.role, it.content) for it in ask.messages),
        )
        for prompt, (ask, _) in listener.first.items()
    )


def power(
    directory: str | Path = ".",
    config_files: Sequence[Path] = (),
    experiment: str | None = None,
    effect: float | None = None,
    pilot: Path | None = None,
    runs: int | None = None,
) -> "Power":
    """Simulates the study's power, writes it to results/power, and keeps it for the lock."""
    from retold.statistics.power.files import study_power

    return study_power(Path(directory), config_files, experiment, effect, pilot, runs)
