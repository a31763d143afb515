"""Models and their keys, hypotheses, prompts, and a form for any part of the config."""

import json
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from flask import abort, g, redirect, render_template, request, url_for
from werkzeug import Response

from retold import api
from retold.app.pages import BOTH, buttons, done, outline, require_valid, study, study_pages
from retold.app.words import LABELS
from retold.errors import Problem, RetoldError
from retold.paths import CONFIG

Keys = tuple[str, ...]
pages = study_pages("design")
# These have forms of their own, and so are no fields in their parent's.
APART = ("models", "experiments", "prompts", "personas", "coder", "analysis")
HYPOTHESES = ("contrasts", "hypotheses")


def _provider(model: str, key: str) -> dict[str, Any]:
    return {"backend": "litellm", "model": model, "api_key_env": key, "max_tokens": 2000}


# What a new entry starts as, by the part of the config that it is added to.
STARTS: dict[str, dict[str, Any]] = {
    "models": {
        "OpenAI": {"backend": "openai", "model": "gpt-5.4-mini", "max_tokens": 4000},
        "Anthropic": _provider("anthropic/claude-haiku-4-5", "ANTHROPIC_API_KEY"),
        "Google": _provider("gemini/gemini-3.5-flash", "GEMINI_API_KEY"),
        "OpenRouter": _provider(
            "openrouter/meta-llama/llama-3.3-70b-instruct", "OPENROUTER_API_KEY"
        ),
        "A server of my own": {"backend": "openai", "max_tokens": 1000},
        "This computer": {"backend": "local"},
        "A simulation": {"backend": "simulated"},
        "Replies that I have": {"backend": "recorded"},
    },
    "contrasts": {"Two sides": {}, "A measure": {"measure": ""}},
    "experiments": {it.capitalize(): {"kind": it} for it in ("chain", "survey", "judge", "game")},
    "coder": {"": {"kind": "offline"}},
}


def review() -> tuple[tuple[Problem, ...], tuple[Problem, ...]]:
    """What stops the study, and what only weakens it."""
    if (found := outline()).problems or found.unrecorded:
        return found.problems, ()
    try:
        return (), study().ask(api.check).warnings
    except RetoldError as error:
        return error.problems, ()


def _placed(config: api.Settings) -> list[tuple[Keys, Problem, bool]]:
    """Each with its key, which is empty if it is in another file, and whether it is a warning."""
    errors, warnings = review()
    own = study().folder / CONFIG
    return [
        (
            config.keys.get(it.line or 0, ()) if Path(it.file or "") == own else (),
            it,
            it in warnings,
        )
        for it in (*errors, *warnings)
    ]


def _at() -> Keys:
    return tuple(request.values.getlist("at"))


def _try_key() -> Response:
    """The key goes into this process's environment, which a run inherits, and nowhere else."""
    folder, model = require_valid(), request.form["of"]
    if model not in outline().keys:
        abort(404)
    if key := request.form.get("key", "").strip():
        if not re.fullmatch(r"[!-~]{1,2000}", key):
            raise RetoldError(
                Problem("The key has a space or a special character.", "Copy it again.")
            )
        if not (variable := outline().keys[model]):
            variable = f"RETOLD_{re.sub(r'[^A-Z0-9]', '_', model.upper())}_API_KEY"
            api.edit(folder, {("models", model, "api_key_env"): variable}, request.form["revision"])
        os.environ[variable] = key
    (tried,) = api.connect(folder, only=model)
    if tried.problem:
        raise RetoldError(tried.problem)
    return done(f"“{model}” answered, as {tried.answered_by}. It is ready.")


def _add() -> Response:
    name = "_".join(re.findall(r"[\w.-]+", request.form["entry"]))
    if not name or api.settings(study().folder).get((*_at(), name)) is not None:
        raise RetoldError(Problem("That name is blank or taken.", "Give another."))
    return redirect(url_for(".edit", at=[*_at(), name], start=request.form.get("start")), 303)


def _remove() -> Response:
    at, config = _at() or abort(404), api.settings(study().folder)
    changes: dict[Keys, Any] = {at: None}
    for own, listed in _lists_of(config, at):
        changes[own] = [it for it in listed if it != at[1]] or None
    api.edit(study().folder, changes, request.form["revision"])
    return done(f"Removed “{at[-1]}”.", to=".page")


def _lists_of(config: api.Settings, at: Keys) -> list[tuple[Keys, list[Any]]]:
    """Each experiment's list of the models, prompts or personas that `at` is one of."""
    places = [
        ("experiments", it, at[0]) for it in config.get(("experiments",)) or () if len(at) == 2
    ]
    return [(it, config.get(it)) for it in places if isinstance(config.get(it), list)]


@pages.route("/design", methods=BOTH)
@buttons(key=_try_key, add=_add)
def page() -> str:
    config, by_card = api.settings(study().folder), defaultdict(list)

    def entries(*at: str) -> dict[str, Any]:
        return found if isinstance(found := config.get(at), dict) else {}

    for at, problem, is_warning in _placed(config):
        card = at[:2] if at[:1] in [(it,) for it in APART[:4]] and at[1:] else ()
        # The card asks for the key in its own words.
        if "needs a key" not in problem.cause:
            by_card[card].append((problem, is_warning))
    held = {model for model, variable in outline().keys.items() if os.environ.get(variable or "")}
    return render_template(
        "design.html", config=config, entries=entries, problems=by_card, held=held, starts=STARTS
    )


def _typed() -> dict[Keys, list[str]]:
    """Only the fields that were changed, so that the others stay as they are written."""
    sent = {
        name.removeprefix("was"): json.loads(was)
        for name, was in request.form.items()
        if name.startswith("was[")
    }
    now = {name: [it.replace("\r\n", "\n") for it in request.form.getlist(name)] for name in sent}
    return {tuple(json.loads(name)): it for name, it in now.items() if it != sent[name]}


def _form() -> api.Form:
    at, typed = _at(), _typed() if request.form.get("do") == "save" else None
    part = at[-2] if at[1:] else "".join(at)
    blank: Any = {} if part in HYPOTHESES else None
    start = STARTS.get(part, {}).get(request.args.get("start", ""), blank)
    return api.form(study().folder, at, typed, start)


def _save() -> Response:
    at, form, config = _at(), _form(), api.settings(study().folder)
    if form.problems:
        raise RetoldError(Problem("Nothing was saved.", "Mend what is marked below."))
    changes = dict(form.changes)
    if at[:1] == ("models",) and config.get(at) is None:
        changes |= {own: [*listed, at[1]] for own, listed in _lists_of(config, at)}
    api.edit(study().folder, changes, request.form["revision"])
    placed = _placed(api.settings(study().folder))
    if any(own in changes and not is_warning for own, _, is_warning in placed):
        return done("Saved, but the study cannot run like this.", at=at)
    return done("Saved.", to=".page")


@pages.route("/edit", methods=BOTH)
@buttons(save=_save, remove=_remove)
def edit() -> str:
    at, form, config = _at(), _form(), api.settings(study().folder)
    apart = (*HYPOTHESES, *["kind"] * (at[0] == "experiments")) if at else APART
    fields = [it for it in form.fields if it.at == at or it.at[len(at)] not in apart]
    order = {key: place for place, key in enumerate(LABELS)}
    fields.sort(key=lambda it: -1 if it.at[-1] == "kind" else order.get(it.at[-1], len(order)))
    by_field = defaultdict(list)
    for own, problem, is_warning in [*((*it, False) for it in form.problems), *_placed(config)]:
        # A key that is missing is reported for its parent.
        missing = re.match(r"'(\w+)' is missing", problem.cause)
        own = (*own, missing[1]) if missing else own
        if field := next((it.at for it in fields if own[: len(it.at)] == it.at), None):
            by_field[field].append((problem, is_warning))
        elif own[: len(at)] == at and (at or form.problems) and not {*own[len(at) :]} & {*apart}:
            by_field[()].append((problem, is_warning))
    g.step = "design.page"
    return render_template(
        "edit.html",
        at=at,
        fields=fields,
        form=form,
        problems=by_field,
        typed=_typed(),
        is_new=config.get(at) is None,
    )
