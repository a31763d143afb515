"""Lets only the browser that was given this start's address use the page."""

import secrets
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response
from werkzeug.utils import redirect

LOOPBACK = "127.0.0.1"
REFUSAL = "This address does not open retold. Use the one that `retold open` printed last."


class Guard:
    """The token begins every path. A cookie would go to every other program on this computer."""

    def __init__(self, app: WSGIApplication) -> None:
        self._app, self.token = app, secrets.token_urlsafe(24)
        # Other users can read a browser's command line, so it gets an address that works once.
        self.ticket = secrets.token_urlsafe(24)

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        request, host = Request(environ), environ.get("HTTP_HOST")
        first, _, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        # A browser names the origin of every form that it sends.
        origins = [f"http://{host}", *([None] if request.method in ("GET", "HEAD") else [])]
        hosts = [f"{name}:{environ['SERVER_PORT']}" for name in (LOOPBACK, "localhost")]
        if host in hosts and request.origin in origins:
            if secrets.compare_digest(first.encode(), self.token.encode()):
                inner = {"SCRIPT_NAME": f"/{self.token}", "PATH_INFO": f"/{rest}"}
                return self._app(environ | inner, start)
            if secrets.compare_digest(first.encode(), self.ticket.encode()):
                self.ticket = secrets.token_urlsafe(24)
                return redirect(f"/{self.token}/")(environ, start)
        return Response(REFUSAL, 403, mimetype="text/plain")(environ, start)
