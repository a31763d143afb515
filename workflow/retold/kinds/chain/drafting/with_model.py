"""A draft worded by one of the study's models, and checked against the story."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from retold.calls.budget import budget_problems
from retold.calls.dispatcher import CallSettings, Dispatcher
from retold.calls.records import Message, PlannedCall, Reply, ReplySource, Task
from retold.calls.running import run_units
from retold.calls.store import Store
from retold.errors import Problem, RetoldError, suggest
from retold.kinds.chain.drafting.draft import Drafter
from retold.kinds.chain.drafting.passages import DraftRow
from retold.kinds.chain.drafting.wording import prompts, rows_from_reply
from retold.migrations.defaults import with_one_seed
from retold.paths import RESPONSES
from retold.reading.problems import raise_any
from retold.study.config import read_config
from retold.study.materials import Materials
from retold.study.models import resolve_model
from retold.study.records import RunSettings
from retold.study.sources import Sources


class Writer(NamedTuple):
    # Completes "This is a draft, made ...".
    origin: str
    # A reply to each prompt. They are stored in the study, and count towards its budget.
    ask: Callable[[list[str]], list[Reply]]


def model_drafter(writer: Writer) -> Drafter:
    def rows(episodes: list[list[str]]) -> list[DraftRow]:
        replies = writer.ask(list(prompts(episodes)))
        return [
            row
            for number, (episode, reply) in enumerate(zip(episodes, replies, strict=True), 1)
            for row in rows_from_reply(_whole_lines(reply), episode, number)
        ]

    return Drafter(writer.origin, rows)


def model_writer(directory: Path, name: str) -> Writer:
    """Reads only the model's settings, since a study with no tags yet is not a valid one."""
    config = read_config(directory)
    raise_any(config.problems)
    entries = {
        key: entry for key, entry in config.data["models"].items() if "transcripts" not in entry
    }
    if name not in entries:
        raise RetoldError(
            Problem(f"The study has no model '{name}' to call.", suggest(name, entries))
        )
    model, access = resolve_model(
        name, entries[name], Materials(config, Sources(directory, False)), {}
    )
    settings = RunSettings(
        {name: access}, config.data.get("budget"), config.data.get("offline", False)
    )
    raise_any([*config.problems, *budget_problems({name: model}, settings)])

    def ask(prompts: list[str]) -> list[Reply]:
        seed, store = int(config.data.get("seed", 1)), Store(directory / RESPONSES)
        # No prompt is sent twice, so one seed serves for all.
        dispatcher = Dispatcher(
            {name: with_one_seed(model)}, seed, "", CallSettings(settings), store
        )
        units = [partial(_ask, name, prompt) for prompt in dict.fromkeys(prompts)]
        store.root.mkdir(parents=True, exist_ok=True)
        # A second command waits here, and then finds the replies stored.
        with FileLock(store.root / ".drafting.lock"):
            replies = run_units(units, dispatcher, "drafting")
        by_prompt = dict(zip(dict.fromkeys(prompts), replies, strict=True))
        return [by_prompt[prompt] for prompt in prompts]

    return Writer(f"with the model {model.model}" + " (simulated)" * model.simulated, ask)


async def _ask(model: str, prompt: str, source: ReplySource) -> Reply:
    call = PlannedCall(model, (Message("user", prompt),), {"draft": 1}, Task())
    return (await source.ask(call)).reply


def _whole_lines(reply: Reply) -> list[str]:
    lines = reply.text.splitlines()
    return {"ok": lines, "truncated": lines[:-1]}.get(reply.status, [])
