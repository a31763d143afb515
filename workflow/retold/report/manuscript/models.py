"""The models of a study: what each was used for, how it was reached, and what it was sent."""

import json
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from retold.calls.backend import backend_of
from retold.report import wording as w
from retold.report.lookups import RunTables
from retold.report.tabular.table import Table, tabulate, text
from retold.study.records import Model
from retold.study.seeds import SEED_PER_CALL, shares_one_seed
from retold.tables.calls_made import MOST_VALUES, Sent, coding_models
from retold.tables.files import in_parts

FINGERPRINTS_SHOWN = 5


class UsedModel(NamedTuple):
    """In words. `name` is the one that the results use."""

    name: str
    model: str
    use: str
    access: str
    version: str
    settings: str
    source: Model


def used_models(run: RunTables) -> list[UsedModel]:
    called = {name for design in run.study.experiments.values() for name in design.called_models()}
    coders = {name for name in coding_models(run.study) if name in run.context.sent}
    found = []
    for name, model in run.study.models.items():
        uses = {"studied": name in called, "coded or rated texts": name in coders}
        if use := w.listed(it for it, true in uses.items() if true):
            sent, live = run.context.sent.get(name), not (model.simulated or model.recorded)
            version, settings = (
                "; ".join(it) if live else ""
                for it in (version_of(run, name, sent), settings_of(model, sent))
            )
            label = run.relabelled(name)
            # A table of recorded replies need not name a model.
            known_as = label if model.model == model.backend else model.model
            found.append(UsedModel(label, known_as, use, access(model), version, settings, model))
    return found


def access(model: Model) -> str:
    if model.simulated or model.recorded:
        return "simulated" if model.simulated else "recorded elsewhere"
    if not model.hosted:
        return "run locally"
    address = model.base_url or backend_of(model).default_endpoint
    return f"API at {urlsplit(address).hostname}" if address else f"API, through {model.backend}"


def version_of(run: RunTables, name: str, sent: Sent | None) -> Iterator[str]:
    model, responses = run.study.models[name], run.responses
    if model.revision:
        yield f"revision {model.revision}"
    answered = set(responses.loc[responses["called"] == name, "answered_by"].dropna())
    answered |= set(sent.answered_by if sent else ())
    if others := sorted(answered - {"", model.model}):
        yield f"answering as {w.listed(others)}"
    if sent and (marks := sorted(sent.fingerprints.items(), key=lambda it: (-it[1], it[0]))):
        counted = [f"{mark} for {w.counted(count, 'reply', 'replies')}" for mark, count in marks]
        yield f"system fingerprint {w.listed(counted, most=FINGERPRINTS_SHOWN)}"


def settings_of(model: Model, sent: Sent | None) -> Iterator[str]:
    if shares_one_seed(model):
        yield "every call was sent the same seed"
    elif SEED_PER_CALL in model.settings:
        given = json.dumps(model.settings["parameters"])
        yield f"each call was sent a seed of its own, derived from that in {given}"
    # A model that made no call has only its config.
    sent = sent or Sent(1, {name: {json.dumps(it): 1} for name, it in model.settings.items()})
    for name, values in sent.settings.items():
        calls = sum(values.values())
        if len(values) > MOST_VALUES:
            yield f"{w.spaced(name)} differed from call to call"
        elif list(values) != ["null"]:
            some = f" in {calls:,} of {sent.calls:,} calls" if calls < sent.calls else ""
            yield f"{w.spaced(name)} = {w.listed(sorted(values), joint='or')}{some}"


def model_table(run: RunTables) -> Table:
    used = used_models(run)
    columns = [it for it in UsedModel._fields if it != "source"]
    return tabulate(
        "methods-models",
        "The models and their settings",
        [it._asdict() | {"simulated": it.source.simulated} for it in used],
        {w.capital(name): text(name) for name in columns},
        {},
        "The settings are given as they were sent, and any other was left at the provider's "
        "default." * any(it.source.hosted for it in used),
    )


def dates_of_calls(run: RunTables) -> str:
    """Such as "on 2026-03-01"; blank if no model was called."""
    first, last = run.context.first_reply[:10], run.context.last_reply[:10]
    return first and (f"on {first}" if first == last else f"from {first} to {last}")


def was_sent(run: RunTables, role: str) -> bool:
    """Whether any call held a message of the "system", or an earlier one of the "assistant"."""
    sent = in_parts(run.tables, "prompts", ["conversation"])
    return any(it["conversation"].str.contains(f'"role":"{role}"').any() for it in sent)
