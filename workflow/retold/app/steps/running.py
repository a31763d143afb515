"""Starts a run at a cost that was shown, follows it, and stops it."""

import os

from flask import render_template, request
from werkzeug import Response

from retold import api
from retold.app.pages import BOTH, buttons, done, outline, require_valid, study, study_pages
from retold.errors import Problem, RetoldError

pages = study_pages("running")
LINES_SHOWN = 25


@pages.app_template_filter()
def quoted(plan: api.Plan) -> str:
    """What a button to run the study was labelled with."""
    return f"{plan.calls} {plan.cost}"


def _run() -> Response:
    folder = require_valid()
    if request.form.get("quote") != quoted(api.plan(folder)):
        cause = "The cost has changed since you opened this page, so nothing was started."
        raise RetoldError(Problem(cause, "Look at the new one."))
    switches = {it: request.form.get("stored") == it for it in ("keep_replies", "draw_anew")}
    # If this process is killed, the run ends too, and does not go on spending unseen.
    study().run = api.start(folder, "all", attached=True, **switches)
    return done()


def _stop() -> Response:
    if (run := study().run) and run.running:
        run.stop()
        study().stopped, study().stopping = run, True
    return done()


def _cancel() -> Response:
    found = api.cancel(require_valid())
    said = f"Batches ended: {found.batches}. Replies kept: {found.kept:,}."
    waiting = ["The provider has not stopped yet. Try again in ten minutes."] * bool(found.pending)
    return done(said, *waiting, *found.problems)


@pages.route("/run", methods=BOTH)
@buttons(run=_run, stop=_stop, cancel=_cancel)
def page() -> str:
    own = study()
    if own.running:
        return render_template("running.html", progress=progress())
    if outline().problems or outline().unrecorded:
        return render_template("blocked.html", problems=outline().problems)
    status, last = own.ask(api.status), api.progress(own.folder)
    ended = own.run.wait() if own.run and own.run is not own.stopped else None
    failure = last.failure
    if ended and not (ended.succeeded or ended.pending or failure):
        # It was refused before any job began, or was killed.
        failure = "\n".join(ended.output.splitlines()[-LINES_SHOWN:])
    to_call = {it.model for it in status.plan.models if it.calls.high} if status.plan else ()
    keys = outline().keys.items()
    return render_template(
        "run.html",
        status=status,
        last=last,
        failure="" if own.run and own.run is own.stopped else failure,
        keyless=[it for it, name in keys if it in to_call and name and not os.environ.get(name)],
    )


@pages.get("/progress")
def progress() -> str:
    """Blank once the run has ended."""
    own, last = study(), api.progress(study().folder)
    if not own.running:
        return ""
    shown = last.progress if last.state == "running" else None
    return render_template("progress.html", progress=shown, stored=own.replies.look())
