"""A study's stories and sheets, with each problem at its cell."""

import re
from collections import defaultdict
from pathlib import Path

from flask import abort, render_template, request
from werkzeug import Response

from retold import api
from retold.app.pages import BOTH, buttons, done, study, study_pages, uploads
from retold.app.steps.design import review
from retold.errors import Problem, RetoldError

pages = study_pages("materials")
ROWS_A_PAGE = 200


def _chosen() -> api.Material:
    named = (it for it in api.materials(study().folder) if it.name == request.form.get("file"))
    return next(named, None) or abort(404)


def _save() -> Response:
    material, revision = _chosen(), request.form["revision"]
    sheet = api.sheet(study().folder, material)
    before = {(line, at): it for line, cells in sheet.rows for at, it in enumerate(cells)}
    typed = {
        (int(found[1]), int(found[2])): text.replace("\r\n", "\n").strip()
        for name, text in request.form.items()
        if (found := re.fullmatch(r"cell-([1-9]\d{0,5})-(\d{1,3})", name))
    }
    cells = {place: text for place, text in typed.items() if text != before.get(place, "")}
    try:
        if cells:
            api.edit_cells(study().folder, material, cells, revision)
    except api.ChangedElsewhereError as error:
        # Rows may have moved, so the words are handed back and not put in place.
        lost = (Problem(f"You had typed in row {line}: {it}") for (line, _), it in cells.items())
        raise RetoldError(*error.problems, *lost) from None
    return done(
        f"Saved. Cells changed: {len(cells)}.", file=material.name, page=request.args.get("page")
    )


def _replace() -> Response:
    material = _chosen()
    name = material.story if request.form.get("of") == "story" else material.name
    with uploads("upload") as files:
        api.replace_file(study().folder, name, files["upload"][0], request.form["revision"])
    return done(f"Replaced {name}.", file=material.name)


def _add_story() -> Response:
    experiment = _chosen().experiment
    with uploads("story") as files:
        table = next(iter(files.get("propositions", ())), None)
        note = api.add_story(study().folder, experiment, files["story"][0], table)
    added = [it for it in api.materials(study().folder) if it.experiment == experiment][-1]
    return done("Added the story.", note, file=added.name)


def _add_table() -> Response:
    with uploads("upload") as files:
        name = api.add_file(study().folder, files["upload"][0])
    return done(f"Added. In the step “Design”, give its name as {name}")


@pages.route("/materials", methods=BOTH)
@buttons(save=_save, replace=_replace, add_story=_add_story, add_table=_add_table)
def page() -> str:
    folder, (errors, warnings) = study().folder, review()
    materials = {it.name: it for it in api.materials(folder)}

    def within(material: api.Material, problems: tuple[Problem, ...]) -> list[Problem]:
        own = [folder / it for it in (material.name, material.story) if it]
        own += [own[0].parent] if material.story else []
        return [it for it in problems if it.file and Path(it.file) in own]

    faults = {name: within(it, errors) for name, it in materials.items()}
    first = next((name for name, it in faults.items() if it), next(iter(materials), ""))
    if not (material := materials.get(request.values.get("file", first))):
        return render_template("materials.html", material=None)
    sheet = api.sheet(folder, material)
    lines, by_line = [line for line, _ in sheet.rows], defaultdict(list)
    for it in dict.fromkeys([*sheet.problems, *faults[material.name], *within(material, warnings)]):
        line = it.line if it.line in lines and Path(it.file or "") == folder / material.name else 0
        by_line[line].append((it, _columns(it, sheet), it in warnings))
    worst = min((lines.index(it) for it in by_line if it), default=0)
    number = request.args.get("page", worst // ROWS_A_PAGE, int)
    return render_template(
        "materials.html",
        faults=faults,
        material=material,
        sheet=sheet,
        problems=by_line,
        number=number,
        size=ROWS_A_PAGE,
    )


def _columns(problem: Problem, sheet: api.Sheet) -> list[int]:
    """Those that its cause names."""
    cause = re.sub(r"'([^']*)'", lambda it: it[1] if it[1] in sheet.meanings else "", problem.cause)
    stems = (re.escape(it.removesuffix("s")) for it in sheet.meanings)
    return [at for at, it in enumerate(stems) if it and re.search(rf"(?i)\b{it}s?\b", cause)]
