"""The prompts, the cost and the power; then the lock, and any later change."""

from hashlib import sha256

from flask import render_template, request
from werkzeug import Response

from retold import api
from retold.app.pages import BOTH, buttons, done, outline, require_valid, study, study_pages
from retold.app.steps.design import review
from retold.errors import Problem
from retold.paths import RESULTS

pages = study_pages("planning")
ADVICE = RESULTS / "power" / "advice.txt"
CHANGED = "The study has changed since you opened this page, so it was not locked."


def _power() -> Response:
    api.power(require_valid())
    return done(
        "The power is simulated, and will be stated in the preregistration.", _anchor="power"
    )


@pages.route("/preview", methods=BOTH)
@buttons(power=_power)
def preview() -> str:
    if (errors := review()[0]) or outline().unrecorded:
        return render_template("blocked.html", problems=errors)
    advice = study().folder / ADVICE
    return render_template(
        "preview.html",
        plan=study().ask(api.plan),
        prompts=study().ask(api.prompts),
        advice=advice.read_text("utf-8") if outline().power and advice.is_file() else "",
    )


def _lock() -> Response:
    folder, adopt = require_valid(), "adopt" in request.form
    if request.form.get("plan") != _fingerprint():
        raise api.ChangedElsewhereError(Problem(CHANGED, "Read it again, and then lock it."))
    locked = api.lock(folder, adopt)
    return done("The study is locked.", *locked.warnings)


def _amend() -> Response:
    amended = api.amend(require_valid(), request.form.get("reason", ""))
    when = "after data existed" if amended.data_existed else "before any data"
    touched = (f"Exploratory, unless its result stays the same: {it}" for it in amended.exploratory)
    return done(f"The change is recorded, {when}.", *touched, *amended.warnings)


def _fingerprint() -> str:
    """Of the plan that is shown, so that no other is locked."""
    return sha256(study().ask(api.preregistration).text.encode()).hexdigest()


@pages.route("/preregister", methods=BOTH)
@buttons(lock=_lock, amend=_amend)
def register() -> str:
    if not outline().locked and (errors := review()[0]):
        return render_template("blocked.html", problems=errors)
    return render_template(
        "register.html",
        plan=study().ask(api.preregistration),
        fingerprint=_fingerprint(),
        stored=study().replies.look().replies,
    )
