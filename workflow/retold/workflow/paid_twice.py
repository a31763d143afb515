"""One rule: a run stops if a changed name or setting would leave paid replies unused, and buy
others in their place. A changed story, item or prompt is simply asked anew.

A call takes a reply's place if it asks the same words, or if putting one setting of the config
back would use that reply and not make the call.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from retold.calls.batching.pending import PendingBatches, SentBatch
from retold.calls.dispatcher import place_of
from retold.calls.records import StoredCall
from retold.calls.store import Changes, Store
from retold.collecting.batches import plan_batches
from retold.core.files import digest, read_json, readable_json, write_atomically
from retold.errors import Problem, RetoldError
from retold.migrations.defaults import EARLIER_DEFAULTS, with_earlier_defaults
from retold.paths import RESPONSES, RUN_STATE
from retold.study.load import load_study
from retold.tables.kind_jobs import job_stages
from retold.workflow.admission import CheckedStudy
from retold.workflow.rehearsal import Rehearsal, Replacement, is_paid
from retold.workflow.slicing import called_models

LAST_RUN = RUN_STATE / "last-run.json"
# The keys of a config that choose a text, or that no call depends on.
NOT_SETTINGS = {"stories", "items", "questions", "question", "prompts", "prompt", "personas"}
NOT_SETTINGS |= {"measures", "contrasts", "hypotheses", "then", "respondents"}
SHOWN = 6
KEEP = "To keep them, add --keep-replies to `retold run` once."
UNDO = "To keep them, undo the change."
OLD_NAME = "To keep them, put the old name or order back: `labels` can show another in the report."
DRAW_ANEW = "To pay for new replies, add --draw-anew to `retold run` once."

KeyPath = tuple[str, ...]


class LastRun(msgspec.Struct, frozen=True):
    # A digest of all that its calls depended on. While that holds, there is nothing to look for.
    calls: str = ""
    config: dict[str, Any] = {}
    # A digest of the replies that it kept under new names, since that list could be lost.
    kept: str = ""


class Review(NamedTuple):
    """Why a run must stop, or else what it records when it starts."""

    problems: list[Problem]
    run: LastRun
    changes: Changes

    def record(self, directory: Path) -> None:
        Store(directory / RESPONSES).record(self.changes)
        run = replace(self.run, kept=digest(self.changes.kept))
        write_atomically(directory / LAST_RUN, msgspec.json.encode(run))


def paid_twice(checked: CheckedStudy, directory: Path) -> list[Problem]:
    return review(checked, directory).problems


def review(checked: CheckedStudy, directory: Path) -> Review:
    store, study, last = Store(directory / RESPONSES), checked.study, LastRun()
    with suppress(OSError, msgspec.DecodeError):
        last = read_json(directory / LAST_RUN, LastRun)
    models = [study.models[name] for name in called_models(study)]
    if all(it.simulated or it.recorded for it in models):
        return Review([], last, store.changes)
    run = LastRun(_calls_digest(checked), checked.loaded.config.data)
    pending = [it for it in PendingBatches(store) if it.draw_label == checked.draw_label]
    unchanged = (run.calls, digest(store.changes.kept)) == (last.calls, last.kept)
    if unchanged or not (store.folders() or pending):
        return Review([], run, store.changes)

    now = Rehearsal(checked, store).run(directory)
    if shared := next((calls for calls in now.used.values() if len(calls) > 1), None):
        places = " and ".join(f"“{place_of(it.identity)}”" for it in shared.values())
        cause = f"{places} would share one reply, which was kept when one got the other's name."
        return Review([Problem(cause, "Give the one that is new another name.")], run, Changes())
    if not checked.run_settings.draw_anew and (problem := _left_in_batches(pending, now)):
        return Review([problem], run, Changes())
    replaced = set(store.changes.replaced) - now.used.keys()
    unused = _unused(store, {*now.used, *replaced}, checked.draw_label) if now.missing else {}
    if not unused:
        return Review([], run, replace(store.changes, replaced=sorted(replaced)))

    now = _with_unused(checked, directory, store, unused)
    renamed = [it for it in now.same.values() if it.renamed]
    settings = checked.run_settings
    kept = [it for it in renamed if settings.keep_replies or _is_respelt(it)]
    taken = {*now.used, *(it.stored.key for it in kept)}
    links = store.changes.kept | {it.call.key: it.stored.key for it in kept}
    if settings.draw_anew:
        return Review([], run, Changes(kept=links, replaced=sorted({*replaced, *unused} - taken)))

    others = now.replacements()
    problems = list(_changed_models(it for it in others if it.resettled))
    problems = problems or list(_changed_config(checked, directory, last, now, unused))
    if not problems and others:
        problems = [_changed_names([*renamed, *others], OLD_NAME)]
    elif len(kept) < len(renamed):
        problems.append(_changed_names(renamed, KEEP))
    return Review(problems, run, Changes(kept=links, replaced=sorted(replaced)))


def _left_in_batches(pending: list[SentBatch], now: Rehearsal) -> Problem | None:
    sent = {key for batch in pending for key in batch.keys}
    left = sent - now.missing.keys() - now.used.keys()
    if not left or not now.missing.keys() - sent:
        return None
    cause = (
        f"The study has changed while a batch is pending. {len(left):,} calls in that batch are "
        "no longer the study's, and a run would buy others."
    )
    fix = (
        "Undo the change, or run again once the batch has ended, or end it now with `retold "
        "cancel`. To pay for both, add --draw-anew to `retold run` once."
    )
    return Problem(cause, fix)


def _calls_digest(checked: CheckedStudy) -> str:
    study = checked.study
    batches = plan_batches(study, checked.draw_label, checked.run_settings.shard_size)
    models = [study.models[name] for name in called_models(study)]
    later = (it.jobs(study, batches, checked.draw_label, {}) for it in job_stages(study))
    return digest([batches, models, [job.slice for jobs in later for job in jobs if job.models]])


def _unused(store: Store, known: set[str], draw_label: str) -> dict[str, StoredCall]:
    """A pilot's replies are no loss to a locked study, which could never have used them."""
    calls = filter(None, map(store.get, sorted(set(store.keys()) - known)))
    own = (it for it in calls if it.is_data and it.identity.get("draws", "") == draw_label)
    return {it.key: it for it in own if is_paid(it.request)}


def _with_unused(
    checked: CheckedStudy, directory: Path, store: Store, unused: dict[str, StoredCall]
) -> Rehearsal:
    """Once a renamed reply is found, those that were built on it may be in use after all."""
    walked = Rehearsal(checked, store, unused.values()).run(directory)
    if any(it.stored.key in walked.used for it in walked.same.values()):
        rest = {key: it for key, it in unused.items() if key not in walked.used}
        return _with_unused(checked, directory, store, rest)
    return walked


def _is_respelt(found: Replacement) -> bool:
    """Names that differ only in capitals or spacing are one name, so there is nothing to ask."""

    def plain(name: object) -> list[str]:
        return str(name).casefold().replace("_", " ").split()

    return all(plain(old) == plain(new) for old, new in found.renamed.values())


def _changed_names(found: list[Replacement], keep: str) -> Problem:
    changes = {
        f"{field} '{old}' is now '{new}'": None
        for it in found
        for field, (old, new) in it.renamed.items()
    }
    listed = [*changes][:SHOWN] + ["and so on"] * (len(changes) > SHOWN)
    cause = f"Names have changed: {'; '.join(listed)}." if changes else "An order has changed."
    return _problem(cause, len(found), keep)


def _changed_models(found: Iterable[Replacement]) -> Iterator[Problem]:
    groups = defaultdict(list)
    for it in found:
        groups[it.model, *it.resettled].append(it)
    for (model, *_), (first, *rest) in groups.items():
        changes, keep = first.resettled, UNDO
        if list(changes) == ["base_url"] and all(changes["base_url"]):
            old, new = changes["base_url"]
            keep = (
                f"To keep them, set `base_url: {old}` and `moved_to: {new}` under models.{model}."
            )
        said = "; ".join(_change(name, *values) for name, values in changes.items())
        yield _problem(f"The calls to '{model}' have changed: {said}.", 1 + len(rest), keep)


def _changed_config(
    checked: CheckedStudy,
    directory: Path,
    last: LastRun,
    now: Rehearsal,
    unused: dict[str, StoredCall],
) -> Iterator[Problem]:
    """Settings that alter a prompt's words are found by putting each back in turn."""
    store, config = Store(directory / RESPONSES), checked.loaded.config
    lost = {key for key, it in unused.items() if it.reply.status == "ok"} - now.answers
    for path, value in _earlier_values(checked, last) if lost and now.missing else ():
        if not (earlier := _with_value(checked, directory, path, value)):
            continue
        then = _with_unused(earlier, directory, store, unused)
        saved = lost & then.answers
        if saved and now.missing.keys() - then.missing.keys():
            name = ".".join(path)
            keep = f"set {name} to {_shown(value)}" if value is not None else f"remove {name}"
            cause = f"{name} has changed: it was {_shown(value)}."
            problem = _problem(cause, len(saved), f"To keep them, {keep}.")
            yield config.problem(path, problem.cause, problem.fix)


def _earlier_values(checked: CheckedStudy, last: LastRun) -> Iterator[tuple[KeyPath, Any]]:
    """Each setting that has changed since the last run. In an experiment that it did not have,
    a switch may have been turned, or a pair swapped."""
    before, now = _entries(last.config), _entries(checked.loaded.config.data)
    for at in (it for it in now if it in before):
        for key in sorted({*before[at], *now[at]} - NOT_SETTINGS):
            if before[at].get(key) != now[at].get(key):
                yield (*at, key), before[at].get(key)
    for name, design in checked.study.experiments.items():
        if (at := ("experiments", name)) in before:
            continue
        for key in EARLIER_DEFAULTS:
            if hasattr(design, key):
                yield (*at, key), not getattr(design, key)
        for key, value in now[at].items():
            if key not in NOT_SETTINGS and isinstance(value, list) and len(value) == 2:
                yield (*at, key), value[::-1]


def _entries(config: dict[str, Any]) -> dict[KeyPath, dict[str, Any]]:
    entries: dict[KeyPath, dict[str, Any]] = {("coder",): config.get("coder", {})}
    for group in ("experiments", "measures", "models"):
        entries |= {(group, name): it for name, it in config.get(group, {}).items()}
    return entries


def _with_value(
    checked: CheckedStudy, directory: Path, path: KeyPath, value: object
) -> CheckedStudy | None:
    """The study with one key of its config set, or removed. None if that is no valid study."""
    data = deepcopy(checked.loaded.config.data)
    entry = _entries(data)[path[:-1]]
    entry.pop(path[-1], None)
    entry |= {} if value is None else {path[-1]: value}
    with TemporaryDirectory() as folder, suppress(RetoldError):
        (file := Path(folder, "config.yaml")).write_bytes(readable_json(data))
        study = load_study(directory, [file]).study
        return checked.with_study(with_earlier_defaults(study, data, directory))
    return None


def _problem(cause: str, count: int, keep: str) -> Problem:
    loss = f"That leaves paid replies unused ({count:,} or more), and a run would buy others."
    return Problem(f"{cause} {loss}", f"{keep} {DRAW_ANEW}")


def _change(name: str, old: object, new: object) -> str:
    # Each call has a seed of its own, so the values would say nothing.
    if name.endswith("seed") and None not in (old, new):
        return f"{name} is different"
    return f"{name} was {_shown(old)}, and is now {_shown(new)}"


def _shown(value: object) -> str:
    return "not set" if value is None else json.dumps(value, ensure_ascii=False)
