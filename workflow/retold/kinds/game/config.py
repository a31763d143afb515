"""Resolves a game: its actions, payoffs, partners and words."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from msgspec.structs import replace

from retold.errors import suggest
from retold.kinds.game.contrasts import resolve_contrast
from retold.kinds.game.design import MATCH, PAYOFF, Game, Partner, RecordedMove
from retold.kinds.game.recorded import read_moves
from retold.reading.yaml_file import KeyPath
from retold.study.conditions import resolve_conditions, resolve_hypothesis
from retold.study.materials import Materials
from retold.study.templates import template_faults

DEFAULT_GAMES = 20
MOST_REMEMBERED, MOST_CALLS_A_GAME, MOST_CALLS = 200, 50_000, 1_000_000
HISTORY = (
    "In round {round}, you chose {action} and the other player chose {other_action}. "
    "You won {payoff} points, and the other player won {other_payoff}."
)
NO_HISTORY = "No round has been played yet."
PAYOFF_LINE = (
    "If you choose {action} and the other player chooses {other_action}, "
    "you win {payoff} points and the other player wins {other_payoff}."
)
IN_A_LINE = ("action", "other_action", "payoff", "other_payoff")
IN_A_PROMPT = ("history", "round", "rounds", "actions", "payoffs", "score")
# Takes the key that is at fault, the cause and the fix.
Complain = Callable[[KeyPath, str, str], None]


def resolve(name: str, entry: dict[str, Any], materials: Materials) -> Game:
    at: KeyPath = ("experiments", name)

    def complain(key: KeyPath, cause: str, fix: str) -> None:
        materials.config.complain((*at, *key), cause, fix)

    actions = tuple(str(it).strip() for it in entry["actions"])
    if len({it.casefold() for it in actions} - {"", PAYOFF, MATCH}) < len(actions):
        cause = f"An action is blank, is listed twice, or is called {PAYOFF} or {MATCH}."
        complain(("actions",), cause, "Give each a name of its own.")

    def action(key: KeyPath, given: object) -> str:
        known = {it.casefold(): it for it in actions}
        if (wanted := str(given).strip().casefold()) not in known:
            complain(key, f"There is no action '{given}'.", suggest(str(given), actions))
        return known.get(wanted, actions[0])

    needs = ("history",) if entry["rounds"] > 1 and entry.get("memory") != 0 else ()
    allows = (*IN_A_PROMPT, *(f"action_{it + 1}" for it in range(len(actions))))
    prompt = partial(materials.prompt, needs=needs, allows=allows)
    contrasts = entry.get("contrasts", {})
    design = Game(
        resolve_conditions(entry, at, materials, entry.get("prompts", ["game"]), needs, allows),
        {key: resolve_hypothesis(it) for key, it in contrasts.items()},
        actions,
        tuple(
            (action(("payoffs", n), a), action(("payoffs", n), b), float(x), float(y))
            for n, (a, b, x, y) in enumerate(entry["payoffs"])
        ),
        int(entry["rounds"]),
        int(entry.get("games", DEFAULT_GAMES)),
        entry.get("history", HISTORY).strip(),
        entry.get("no_history", NO_HISTORY).strip(),
        entry.get("payoff_line", PAYOFF_LINE).strip(),
        {
            key: _partner(it, (*at, "partners", key), materials, action, prompt)
            for key, it in entry.get("partners", {}).items()
        },
        int(entry.get("agents", 0)),
        int(entry["memory"]) if "memory" in entry else None,
    )
    design = replace(design, convention=float(entry.get("convention", design.convention)))
    _check_payoffs(design, complain)
    for key, known in (("history", ("round", *IN_A_LINE)), ("payoff_line", IN_A_LINE)):
        for cause, fix in template_faults(f"`{key}`", getattr(design, key), allows=known):
            complain((key,), cause, fix)
    for cause, fix in template_faults("`no_history`", design.no_history):
        complain(("no_history",), cause, fix)
    replayed = (it.model for it in design.conditions if materials.is_recorded(it.model))
    design = replace(design, recorded={it: _recorded(it, design, materials) for it in replayed})
    _check_players(design, complain)
    design = replace(design, counterbalance=_counterbalance(entry, design, complain))
    resolved = {
        key: resolve_contrast(it, design, partial(complain, ("contrasts", key)))
        for key, it in contrasts.items()
    }
    return replace(design, contrasts=resolved)


def _recorded(model: str, design: Game, materials: Materials) -> tuple[RecordedMove, ...]:
    entry = materials.config.data["models"][model]
    for key in entry.keys() & {"missing", "decimal", "recode", "blanks"}:
        materials.config.complain(("models", model, key), f"A game has no `{key}`.", "Remove it.")
    if "transcripts" not in entry:
        return ()
    read = partial(read_moves, design, entry.get("model", model), entry.get("columns", {}))
    return materials.transcripts(model, read) or ()


def _partner(
    entry: dict[str, Any],
    at: KeyPath,
    materials: Materials,
    action: Callable[[KeyPath, object], str],
    prompt: Callable[[str, KeyPath], str],
) -> Partner:
    ways: list[Any] = [it for it in entry if it != "prompt"]
    if len(ways) != 1 or ("prompt" in entry and ways != ["model"]):
        fix = "Give one of plays, cycles, copies and model. Only a model takes a prompt."
        materials.config.complain(at, f"It is not clear how '{at[-1]}' plays.", fix)
        return Partner("plays")
    given = entry[ways[0]]
    if ways != ["model"]:
        listed = given if isinstance(given, list) else [given]
        return Partner(ways[0], tuple(action(at[2:], it) for it in listed))
    if not materials.callable_model(given, (*at, "model")):
        return Partner("model")
    template = prompt(entry["prompt"], (*at, "prompt")) if "prompt" in entry else ""
    varies = materials.config.data["models"][given].get("temperature") != 0
    return Partner("model", (), given, template, varies)


def _check_payoffs(design: Game, complain: Complain) -> None:
    given = Counter(row[:2] for row in design.payoffs)
    for a, b in [it for it in product(design.actions, design.actions) if given[it] != 1][:1]:
        cause = f"The payoffs have {given[a, b] or 'no'} rows for {a} against {b}."
        fix = f"Give each pair of actions one row: [{a}, {b}, my points, their points]."
        complain(("payoffs",), cause, fix)
    if design.is_symmetric:
        return
    shared = design.agents or any(it.model and not it.template for it in design.partners.values())
    stated = {f"{abs(it):g}" for row in design.payoffs for it in row[2:] if it}
    for cell in design.conditions if shared else ():
        numbers = set(re.findall(r"\d+(?:\.\d+)?", cell.template))
        if stated <= numbers and "{payoffs}" not in cell.template:
            cause = (
                f"The prompt '{cell.prompt}' writes out the first player's payoffs, and the second "
                "player, whose payoffs differ, would be sent them too."
            )
            complain(("prompts",), cause, "Write {payoffs} there, or give the partner a `prompt`.")


def _check_players(design: Game, complain: Complain) -> None:
    live = sum(cell.model not in design.recorded for cell in design.conditions)
    if bool(design.agents) == bool(design.partners) and (live or design.agents):
        fix = "Give `partners` for a game of two, or `agents` for a population."
        complain((), "A game needs either `partners` or `agents`, and not both.", fix)
    elif live:
        calls = [design.calls_a_game(it) for it in design.partners or [""]]
        total = sum(calls) * design.games * live
        if max(calls) > MOST_CALLS_A_GAME or total > MOST_CALLS:
            cause = (
                f"This takes {max(calls):,} calls for one game, and {total:,} in all. The limits "
                f"are {MOST_CALLS_A_GAME:,} and {MOST_CALLS:,}."
            )
            complain(("rounds",), cause, "Use fewer agents, rounds or games.")
        memory = design.rounds if design.memory is None else design.memory
        if min(design.rounds, memory) > MOST_REMEMBERED:
            cause = f"A prompt can hold the history of at most {MOST_REMEMBERED} rounds."
            complain(("rounds",), cause, f"Set `memory` to {MOST_REMEMBERED} or less.")


def _counterbalance(entry: dict[str, Any], design: Game, complain: Complain) -> tuple[str, ...]:
    """Unless the config says, the order is counterbalanced wherever retold lays it out."""
    movable = design.shows("actions") or design.shows("payoffs")
    given = entry.get("counterbalance", ["order"] if movable else [])
    wanted = tuple(it for it in ("order", "labels") if given is True or it in (given or ()))
    if all(cell.model in design.recorded for cell in design.conditions):
        return ()
    if "order" in wanted and not movable:
        cause = "No prompt has {actions} or {payoffs}, so the order of the actions cannot change."
        complain(("counterbalance",), cause, "Write {actions} where the prompt lists them.")
    words = " ".join(design.prompt_texts().values())
    named = [it for it in design.actions if re.search(rf"(?<![\w{{]){re.escape(it)}(?!\w)", words)]
    if "labels" in wanted and named:
        cause = f"A prompt names '{named[0]}' itself, and would be wrong once the labels move."
        fix = "Write {actions}, {payoffs} or {action_1} there, or set `counterbalance: [order]`."
        complain(("counterbalance",), cause, fix)
    return wanted
