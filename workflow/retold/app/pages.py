"""What every step's page shares: its study, its buttons, its uploads and its messages."""

import re
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, abort, current_app, g, redirect, request, url_for
from werkzeug import Response

from retold import api
from retold.app.studies import OpenStudy
from retold.errors import Problem, RetoldError, from_os_error

View = Callable[..., Any]
BOTH = ["GET", "POST"]
# What was done, for the page that follows. An address carries only its number.
_notices: dict[str, Sequence[str]] = {}


def study_pages(name: str) -> Blueprint:
    """Its pages find their study from the address, and their links keep to it."""
    pages = Blueprint(name, __name__, url_prefix="/study/<name>")

    @pages.url_value_preprocessor
    def find(_: str | None, values: dict[str, Any] | None) -> None:
        g.name = values.pop("name") if values else ""
        g.study = current_app.config["STUDIES"].get(g.name) or abort(404)

    @pages.url_defaults
    def keep(_: str, values: dict[str, Any]) -> None:
        values.setdefault("name", g.get("name"))

    return pages


def study() -> OpenStudy:
    found: OpenStudy = g.study
    return found


def outline() -> api.Outline:
    return study().ask(api.outline)


def require_valid() -> Path:
    """The study's folder. This keeps the other functions of `api` from reading outside it."""
    if problems := outline().problems:
        raise RetoldError(*problems)
    return study().folder


def buttons(**actions: Callable[[], Response]) -> Callable[[View], View]:
    """A form names its action under `do`. If that fails, the page is shown with the problems."""

    def decorate(view: View) -> View:
        @wraps(view)
        def page(**values: str) -> Any:
            if request.method != "POST":
                return view(**values)
            name = request.form.get("do", "")
            try:
                with study().turn if "study" in g else nullcontext():
                    if "study" in g and name != "stop" and study().running:
                        fix = "Wait for it to end, or stop it, and then try again."
                        raise RetoldError(Problem("A run is at work on this study.", fix))
                    return (actions.get(name) or abort(404))()
            except (RetoldError, OSError) as error:
                g.problems = as_problems(error)
            return view(**values), 422

        return page

    return decorate


def as_problems(error: RetoldError | OSError) -> tuple[Problem, ...]:
    return (from_os_error(error) if isinstance(error, OSError) else error).problems


def take_problems(action: str | None = None, of: str | None = None) -> Sequence[Problem]:
    """Those of the form that was sent, once. With no `action`, any that no form has shown."""
    sent = (request.form.get("do"), request.form.get("of")) if "problems" in g else None
    return g.pop("problems") if sent and (not action or sent == (action, of)) else ()


def done(*lines: object, to: str | None = None, **values: Any) -> Response:
    """Goes to that page, or back to this one, and says there what was done."""
    _notices[number := secrets.token_hex(4)] = [str(it) for it in lines]
    return redirect(url_for(to or str(request.endpoint), **values, said=number), 303)


def notice() -> Sequence[str]:
    return _notices.pop(request.args.get("said", ""), ())


@contextmanager
def uploads(*required: str) -> Iterator[Mapping[str, list[Path]]]:
    """The files that were sent, by field, under their own names. They last for this block."""
    with TemporaryDirectory() as folder:
        saved: dict[str, list[Path]] = {name: [] for name in request.files}
        for number, (field, sent) in enumerate(request.files.items(multi=True)):
            if name := re.sub(r'[\x00-\x1f\\/:*?"<>|]', "-", sent.filename or "").strip(" .-"):
                path = Path(folder, str(number), name[-100:])
                path.parent.mkdir()
                sent.save(path)
                saved[field].append(path)
        if not all(map(saved.get, required)):
            raise RetoldError(Problem("No file was chosen.", "Choose one, or drop it on the box."))
        try:
            yield saved
        except RetoldError as error:
            named = (replace(it, file=it.file and Path(it.file).name) for it in error.problems)
            raise type(error)(*named) from None
