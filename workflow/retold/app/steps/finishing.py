"""People's codes, the results, and every file that can be taken away."""

from pathlib import Path
from typing import Any

from flask import abort, render_template, request, send_file
from werkzeug import Response

from retold import api
from retold.app.pages import (
    BOTH,
    buttons,
    done,
    outline,
    require_valid,
    study,
    study_pages,
    uploads,
)
from retold.errors import Problem, RetoldError
from retold.paths import REPORT, RUN_STATE, SHEETS

pages = study_pages("finishing")
ARCHIVE = RUN_STATE / "archive.zip"
FORMATS = {"html": "A page, to code here or to send", "xlsx": "An Excel sheet", "csv": "A CSV file"}
EXPORTS = {
    "results.docx": "The results section, in APA style",
    "methods.docx": "The methods section, with its references",
    "supplement.docx": "Further tests, the coders' agreement and the materials",
    "checklist.docx": "The reporting checklist, with gaps for what only you know",
}
# A study may have come from a stranger, so its pages can neither send nor fetch anything.
APART = (
    "sandbox allow-scripts allow-same-origin allow-forms allow-downloads allow-modals; "
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
    "font-src data:; form-action 'none'; frame-ancestors 'none'"
)


def _export() -> Response:
    size, file_format = request.form.get("size", 0, int), request.form.get("format")
    if size < 1 or file_format not in FORMATS:
        raise RetoldError(Problem("The size of the sample is missing.", "Give a whole number."))
    coders = [it.strip() for it in request.form.get("coders", "").split(",") if it.strip()]
    options: dict[str, Any] = {"decisions" if outline().coded else "replies": size}
    options["experiments"] = [it for it in outline().coded if it and it == request.form.get("of")]
    with uploads() as files:
        options |= {"file_format": file_format, "codebook": [*files.get("codebook", ()), None][0]}
        return done(*str(api.export_sheets(require_valid(), coders, **options)).splitlines())


def _import() -> Response:
    with uploads("coded") as files:
        imported = api.import_sheets(require_valid(), files["coded"])
        said = [
            it.replace(str(path), path.name)
            for it, path in zip(imported.sheets, files["coded"], strict=False)
        ]
    return done(*said, *imported.warnings, "Update the results to use them.", to=".write_up")


def _unbuilt() -> str | None:
    if outline().problems:
        return render_template("blocked.html", problems=outline().problems)
    return None if (study().folder / REPORT).is_file() else render_template("unbuilt.html")


@pages.route("/check", methods=BOTH)
@buttons(export=_export, take_back=_import)
def check() -> str:
    sheets = sorted((study().folder / SHEETS).glob("sheet-*"))
    names = [f"{SHEETS}/{it.name}" for it in sheets]
    return _unbuilt() or render_template("check.html", sheets=names, formats=FORMATS)


def _pack() -> Response:
    count = api.archive(require_valid(), study().folder / ARCHIVE)
    return done(f"Packed {count:,} files.", packed=1, _anchor="archive")


@pages.route("/write-up", methods=BOTH)
@buttons(pack=_pack)
def write_up() -> str:
    own = study()
    return _unbuilt() or render_template(
        "write_up.html",
        status=None if own.running else own.ask(api.status),
        results=api.results(own.folder),
        exports=EXPORTS,
    )


@pages.get("/archive.zip")
def archive() -> Response:
    return send_file(
        study().folder / ARCHIVE, as_attachment=True, download_name=f"{study().folder.name}.zip"
    )


@pages.get("/files/<path:file>")
def file(file: str) -> Response:
    """Any file inside the study, but for hidden ones such as .env."""
    folder = study().folder.resolve()
    path = (folder / file).resolve()
    if (
        not path.is_relative_to(folder)
        or not path.is_file()
        or _is_hidden(path.relative_to(folder))
    ):
        abort(404)
    is_shown = path.suffix in (".html", ".png") and "download" not in request.args
    response = send_file(path, as_attachment=not is_shown)
    response.headers["Content-Security-Policy"] = APART
    return response


def _is_hidden(path: Path) -> bool:
    return any(it.startswith(".") for it in path.parts)
