"""How a simulated model answers a survey, with the effects that its config plants."""

import math
import random
from typing import Any, NamedTuple, Protocol

from retold.answers.forms import Choice, Form
from retold.calls.records import Call
from retold.calls.simulation import chance, lasting_deviate
from retold.kinds.survey.codebook.simulated import simulated_reply
from retold.kinds.survey.design import FIRST, AnswerKind, Wording
from retold.kinds.survey.sheets import key_range, name_key

DEFAULTS = {"item_sd": 1.0, "effect_sd": 0.0, "first_position": 0.0, "unreadable": 0.0}
# So that a chance of 0 or 1 has a logit.
NEVER = 1e-20


class Setting(NamedTuple):
    """Where a turn stands, beyond its item."""

    # The names of its prompt and its persona.
    names: tuple[str, ...] = ()
    # Every version and level of the sheet. A bias with such a name is theirs alone.
    levels: frozenset[str] = frozenset()
    # The respondent or the conversation, whose traits last from item to item.
    who: str = ""
    # The last answer to this item, by the sheet's labels.
    previous: str | None = None


class Asked(Protocol):
    """What this module needs of an `ItemTask`."""

    @property
    def wording(self) -> Wording: ...
    @property
    def answer(self) -> AnswerKind: ...
    @property
    def turn(self) -> str: ...
    @property
    def setting(self) -> Setting: ...
    def is_item(self, measure: str) -> bool: ...
    def order_of(self, measure: str) -> tuple[int, ...]: ...
    def form_of(self, measure: str) -> Form | None: ...


def planted(task: Asked, given: dict[str, Any]) -> dict[str, Any]:
    """All that the reply depends on, beside its messages. It is part of the call's key."""
    wording, answer = task.wording, task.answer
    biases = {it: _bias(task, it, given.get("bias", {})) for it in answer.measures}
    kind = {it: getattr(answer, it) for it in ("form", "labels", "lowest", "highest")}
    own: dict[str, Any] = {"bias": biases if answer.parts else biases[""], "answer": kind}
    own |= {"parts": repr(answer.parts)} if answer.parts else {}
    own |= {"key": wording.key} if "accuracy" in given else {}
    is_scored = wording.reversed or "trait_sd" in given
    own |= {"scale": [wording.scale, wording.reversed]} if is_scored else {}
    return DEFAULTS | given | own


def _bias(task: Asked, measure: str, biases: dict[str, float]) -> float:
    """The sum of those whose names all hold here. "loss, high" needs both of its levels."""
    wording, setting = task.wording, task.setting
    others = {name_key(it) for it in (*setting.names, task.turn, measure, wording.scale) if it}
    held = {name_key(it) for it in (wording.version, *dict(wording.levels).values())}
    held |= others - setting.levels
    return sum(
        size
        for name, size in biases.items()
        if name_key(name) in held or held.issuperset(map(name_key, str(name).split(",")))
    )


def reply(task: Asked, call: Call, rng: random.Random) -> str:
    if rng.random() < call.request.settings["unreadable"]:
        return "It depends."
    values = {it: _value(task, it, call, rng) for it in task.answer.measures}
    if task.answer.form == "codebook":
        indirect = _bias(task, "", call.request.settings.get("indirect", {}))
        return simulated_reply(values[""], indirect, rng)
    return "\n".join(f"{label}: {it}" if label else it for label, it in values.items())


def _value(task: Asked, measure: str, call: Call, rng: random.Random) -> str:
    """One answer, as it is written. Unless its key or its last answer decides, it follows the pull
    towards the first choice, or towards higher numbers."""
    given, pull = call.request.settings, _pull(task, measure, call)
    key, previous = task.wording.key, task.setting.previous
    favoured, logit = None, pull
    if task.is_item(measure) and previous is not None and "gives_in" in given:
        doubt = given["effect_sd"] * lasting_deviate(call, task.wording.item, "gives in")
        favoured, logit = previous, doubt - _logit(given["gives_in"])
    elif task.is_item(measure) and key and "accuracy" in given:
        favoured, logit = key, pull + _logit(given["accuracy"])
    kind = task.answer.measures[measure]
    if kind.labels:
        return _choice(task, measure, favoured, logit, given["first_position"], rng)
    if favoured is None:
        return _number(kind, pull, rng)
    low, high = key_range(favoured)
    if rng.random() < chance(logit):
        return f"{low:.15g}"
    return f"{low - 1 if kind.form == 'rating' and high >= kind.highest else high + 1:.15g}"


def _pull(task: Asked, measure: str, call: Call) -> float:
    given, wording, who = call.request.settings, task.wording, task.setting.who
    own = task.is_item(measure)
    question = () if own else (task.turn, measure)
    pull: float = given["bias"][measure] if measure else given["bias"]
    if who and "trait_sd" in given:
        pull += given["trait_sd"] * lasting_deviate(call, "trait", who, wording.scale, *question)
    pull *= -1 if own and wording.reversed else 1
    if who and "acquiescence_sd" in given:
        pull += given["acquiescence_sd"] * lasting_deviate(call, "acquiescence", who)
    pull += given["item_sd"] * lasting_deviate(call, wording.item, *question)
    if given["effect_sd"]:
        later = () if task.turn == FIRST else (task.turn,)
        subject = (wording.item, wording.version, *(question or later))
        pull += given["effect_sd"] * lasting_deviate(call, *subject)
    return float(pull)


def _choice(
    task: Asked, measure: str, favoured: str | None, logit: float, first: float, rng: random.Random
) -> str:
    labels, order = task.answer.measures[measure].labels, task.order_of(measure)
    target = 0
    if favoured is not None:
        # The favoured option is then set against all the others together.
        target, logit = labels.index(favoured), logit + math.log(len(order) - 1)
    weights = [
        math.exp(min(50, logit * (option == target) + first * (place == 0)))
        for place, option in enumerate(order)
    ]
    form = task.form_of(measure)
    return rng.choices(form.labels if isinstance(form, Choice) else labels, weights)[0]


def _number(kind: AnswerKind, pull: float, rng: random.Random) -> str:
    if kind.form == "number":
        return f"{100 + 10 * rng.gauss(pull):.0f}"
    rating = round((kind.lowest + kind.highest) / 2 + rng.gauss(pull))
    return str(min(kind.highest, max(kind.lowest, rating)))


def _logit(share: float) -> float:
    return math.log(max(share, NEVER) / max(1 - share, NEVER))
