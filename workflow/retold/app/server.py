"""Puts the steps together, and serves them to this computer alone."""

import logging
import mimetypes
import socket
import threading
import webbrowser
from pathlib import Path

from flask import Flask, Response, render_template
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from retold.app import words
from retold.app.guard import LOOPBACK, Guard
from retold.app.pages import as_problems, notice, outline, take_problems
from retold.app.steps import design, finishing, materials, planning, running, starting
from retold.app.studies import Studies
from retold.errors import Problem, RetoldError

# A coder's unsaved work is kept by the browser under the port, so the same one is tried first.
USUAL_PORT = 8737
# The readers' own limits are lower, and say what to do.
MAX_REQUEST_BYTES = 110_000_000
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'self'; "
    "base-uri 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def create_app(studies: Studies) -> Flask:
    # Windows' registry may call a script plain text, and a browser would then refuse to run it.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(__name__)
    app.config.update(
        STUDIES=studies, MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=20_000_000
    )
    app.jinja_env.filters |= words.FILTERS
    app.jinja_env.globals["words"] = words
    for function in (notice, outline, take_problems):
        app.add_template_global(function)
    for step in (starting, materials, design, planning, running, finishing):
        app.register_blueprint(step.pages)

    @app.after_request
    def secured(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.errorhandler(Exception)
    def explained(error: Exception) -> tuple[str, int]:
        if isinstance(error, RetoldError | OSError):
            return render_template("problem.html", problems=as_problems(error)), 422
        code = (error.code if isinstance(error, HTTPException) else None) or 500
        if code == 500:
            # Flask's own message would give the address, with its token.
            app.logger.error("A page failed.", exc_info=error)
        said = words.FAILURES.get(code, words.FAILURES[404])
        return render_template("problem.html", problems=[Problem(said)]), code

    return app


def listen(studies: Studies, port: int | None) -> tuple[BaseWSGIServer, Guard]:
    # Its log of requests would hold the token.
    logging.getLogger("werkzeug").setLevel(logging.CRITICAL)
    try:
        bound = socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError:
        if port is None:
            return listen(studies, 0)
        problem = Problem(f"The port {port} cannot be used.", "Give another, or leave out --port.")
        raise RetoldError(problem) from None
    with bound:
        guard, own = Guard(create_app(studies)), bound.getsockname()[1]
        return make_server(LOOPBACK, own, guard, threaded=True, fd=bound.fileno()), guard


def serve(root: Path, port: int | None, open_browser: bool) -> None:
    """Until Ctrl-C. A run that is under way then stops, and keeps its replies."""
    studies = Studies(root)
    server, guard = listen(studies, port)
    address = f"http://{LOOPBACK}:{server.port}"
    print(f"retold is open at\n\n  {address}/{guard.token}/\n")
    print("Leave this window open while you work. To close retold, press Ctrl-C here.", flush=True)
    if open_browser:
        once = f"{address}/{guard.ticket}"
        threading.Thread(target=webbrowser.open, args=[once], daemon=True).start()
    server.serve_forever()
    studies.stop_runs()
