"""A job: runs the workflow again on the registered design, from stored replies alone."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec.structs import replace

from retold.checking.folder import SHEETS
from retold.core.files import link_or_copy, read_json, readable_json, write_atomically
from retold.errors import RetoldError
from retold.paths import REGISTERED_VARIABLE, RESPONSES, SCORES, TABLES
from retold.registration.post_hoc import tests_lost
from retold.registration.records import Recomputation
from retold.study.records import Experiment
from retold.workflow.admission import admit_registered
from retold.workflow.forecast import forecast
from retold.workflow.launch import rebuild_tables


def run(study_slice: Path, effects: Path) -> None:
    given = _as_far_as_stored(read_json(study_slice, Recomputation))
    effects.mkdir(parents=True, exist_ok=True)
    if not given.study.experiments:
        return
    with TemporaryDirectory(prefix="retold-registered-", ignore_cleanup_errors=True) as temporary:
        copy = Path(temporary)
        fetched = {path for it in given.study.experiments.values() for path in it.downloads()}
        for place in (RESPONSES, SCORES):
            place.mkdir(parents=True, exist_ok=True)
        for place in (RESPONSES, SCORES, *fetched):
            link_or_copy(place, copy / place)
        _copy_sheets(given.late_marks, copy)
        write_atomically(copy / "registered.json", readable_json(given))
        try:
            rebuild_tables(copy, {REGISTERED_VARIABLE: str(copy / "registered.json")})
        except RetoldError as error:
            # What changed is exploratory either way, so this must not hold up the study.
            print(f"warning: The registered results are missing. To try again, delete {effects}.")
            print(error.problems[0].cause)
        else:
            for name in ("effects", "registered"):
                shutil.copy(copy / TABLES / f"{name}.parquet", effects)
        # Where the scores were copied and not linked, the new ones are the study's too.
        for score in (copy / SCORES).rglob("[!.]*.json"):
            if not (own := score.relative_to(copy)).exists():
                write_atomically(own, score.read_bytes())


def _as_far_as_stored(given: Recomputation) -> Recomputation:
    """Leaves out each model, or else each experiment, whose registered calls were not all made."""

    def lacking(name: str, design: Experiment) -> set[str]:
        alone = replace(given, study=replace(given.study, experiments={name: design}))
        tallies = forecast(admit_registered(alone, Path()), Path(), high=False)
        missing = {model: tally.missing for model, tally in tallies.items()}
        return {m for m, calls in missing.items() if any("probe" not in c.identity for c in calls)}

    whole = {}
    for name, design in given.study.experiments.items():
        if models := lacking(name, design):
            design = design.with_cells(tuple(c for c in design.cells() if not models & {*c.relay}))
        if design.cells() and not (models and lacking(name, design)):
            whole[name] = design
    study = replace(given.study, experiments=whole)
    return replace(given, study=study, tests_lost=tests_lost(given.study, study))


def _copy_sheets(late_marks: Mapping[str, tuple[str, ...]], copy: Path) -> None:
    if SHEETS.is_dir():
        shutil.copytree(SHEETS, copy / SHEETS)
    for name, rows in late_marks.items():
        sheet = read_json(Path(name), dict[str, Any])
        marks = {row: mark for row, mark in sheet["marks"].items() if row not in rows}
        write_atomically(copy / name, readable_json(sheet | {"marks": marks}))
