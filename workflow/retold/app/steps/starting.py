"""The first page: open a study, or start one from a question."""

import re
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from flask import (
    Blueprint,
    abort,
    current_app,
    redirect,
    render_template,
    request,
    send_file,
    url_for,
)
from werkzeug import Response

from retold import api
from retold.app.pages import BOTH, buttons, done, uploads
from retold.app.studies import Studies
from retold.errors import Problem, RetoldError

pages = Blueprint("starting", __name__)
QUESTIONS = {
    "events": "Does one kind of content survive retelling better than another?",
    "stories": "What survives when my own story is retold?",
    "items": "Does the wording of a vignette change the answer?",
    "example": "What else can I ask?",
}
ANSWERS: dict[str, tuple[str, Any]] = {
    "1-7": ("A rating from 1 to 7", {"rating": [1, 7]}),
    "1-5": ("A rating from 1 to 5", {"rating": [1, 5]}),
    "0-100": ("A rating from 0 to 100", {"rating": [0, 100]}),
    "choice": ("A choice between A and B", {"choice": ["A", "B"]}),
    "number": ("Any number", "number"),
}
FIRST_MODELS = {
    "hosted": "A paid model, with a budget of $5",
    "local": "A very small model on this computer, if you installed the extra “local”",
    "simulated": "Simulated replies, for a dry run",
}
EXAMPLES = {
    "simulated": "A dry run with simulated replies. It needs no model, and is the quickest",
    "survey": "Does the framing of a question change the answer?",
    "long": "What does a long chain invent, and where does it settle?",
    "network": "What happens to a story on a network of retellers?",
    "authorship": "Does a model, as a judge, favour its own answers?",
    "game": "Does a model cooperate, and does it forgive?",
    "population": "Does a population take on a bias that none of its members has?",
}


def _studies() -> Studies:
    found: Studies = current_app.config["STUDIES"]
    return found


@pages.get("/")
def home() -> str | Response:
    studies = _studies()
    if studies.is_one and studies.folders():
        return redirect(url_for("materials.page", name=studies.root.name))
    return render_template("home.html", questions=QUESTIONS, studies=studies)


def _start() -> Response:
    studies, typed = _studies(), request.form
    name = "-".join(re.findall(r"\w+", typed.get("name", "")))[:60]
    folder = studies.root if studies.is_one else studies.root / name
    if not studies.is_one and (not name or folder.exists()):
        raise RetoldError(Problem("That name is blank or taken.", "Give the study another."))
    if (preset := typed.get("preset", "")) not in (*EXAMPLES, *FIRST_MODELS):
        abort(404)
    with uploads(*(it for it in request.files if it != "propositions")) as files:
        stories, tables = (
            sorted(files.get(it, ()), key=lambda path: path.name)
            for it in ("stories", "propositions")
        )
        started = api.init(
            folder,
            preset,
            events=next(iter(files.get("events", ())), None),
            stories=stories,
            propositions=tables,
            items=next(iter(files.get("items", ())), None),
            question=typed.get("question", "").replace("\r\n", "\n"),
            answer=ANSWERS.get(typed.get("answer", ""), ANSWERS["1-7"])[1],
        )
    # The other notes tell how to edit files by hand.
    notes = [it for it in started.notes if not it.startswith(("From now on", "The config"))]
    return done(f"Started the study in {folder}.", *notes, to="materials.page", name=folder.name)


@pages.route("/new/<any(events, stories, items, example):source>", methods=BOTH)
@buttons(start=_start)
def new(source: str) -> str:
    return render_template(
        "new.html",
        source=source,
        question=QUESTIONS[source],
        answers=ANSWERS,
        presets=EXAMPLES if source == "example" else FIRST_MODELS,
        studies=_studies(),
    )


@pages.get("/<any(events, items):of>-<any(template, example):size>.xlsx")
def template(of: Literal["events", "items"], size: str) -> Response:
    with TemporaryDirectory() as folder:
        api.template(path := Path(folder, f"{of}-{size}.xlsx"), size == "example", of)
        return send_file(BytesIO(path.read_bytes()), as_attachment=True, download_name=path.name)
