"""Reads the authors' archive into stories, transcripts, codes and counts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from retold.errors import Problem, RetoldError
from retold.kinds.chain.osf import texts
from retold.kinds.chain.osf.catalogue import MATERIALS, STATEMENT_TAGS, Material
from retold.kinds.chain.osf.coding_sheets import codes_in, numbered_propositions, read_coding_sheet
from retold.kinds.chain.osf.counts import Disagreement, disagreements, read_count_file
from retold.kinds.chain.osf.discovery import DOWNLOAD, Files, discover
from retold.kinds.chain.osf.outputs import (
    read_selections,
    read_summaries,
    selection_codes,
    statements_chosen,
)
from retold.kinds.chain.recorded_tables import tag_totals
from retold.kinds.chain.stories import MISSING_TEXT
from retold.reading.limits import MEGABYTE
from retold.reading.problems import noting, raise_any
from retold.reading.text import read_document
from retold.reading.zips import safe_extract
from retold.study.records import (
    AMBIGUOUS,
    Proposition,
    RecordedCode,
    RecordedCount,
    RecordedOutput,
    Story,
)

MAX_ARCHIVE_BYTES = 500 * MEGABYTE


@dataclass
class Archive:
    stories: dict[str, Story] = field(default_factory=dict)
    transcripts: list[RecordedOutput] = field(default_factory=list)
    # The sheets of the coders `first` and `second`. Nobody coded the selections by sheet.
    codes: dict[str, list[RecordedCode]] = field(default_factory=dict)
    # The published counts.
    counts: list[RecordedCount] = field(default_factory=list)
    disagreements: list[Disagreement] = field(default_factory=list)
    # Where each story's text is from: `file`, `preregistration`, `sheets` or `missing`.
    text_sources: dict[str, str] = field(default_factory=dict)


def read_archive(source: Path) -> Archive:
    """From a folder or a zip."""
    if source.is_dir():
        return _read_folder(source)
    if not source.is_file():
        raise RetoldError(Problem("There is no such file or folder.", DOWNLOAD, source))
    with TemporaryDirectory(prefix="retold-osf-") as folder:
        safe_extract(source, Path(folder), MAX_ARCHIVE_BYTES)
        try:
            return _read_folder(Path(folder))
        except RetoldError as error:
            inside_zip = (
                replace(problem, file=str(problem.file).replace(folder, str(source)))
                for problem in error.problems
            )
            raise RetoldError(*inside_zip) from None


def _read_folder(root: Path) -> Archive:
    files = discover(root)
    if not any(files.outputs(material) for material in MATERIALS):
        raise RetoldError(Problem("This is not the 2023 study's archive.", DOWNLOAD, root))
    archive = Archive()
    problems: list[Problem] = []
    complete = all(files.text(material) for material in MATERIALS)
    preregistration = "" if complete else texts.preregistration_text(files.documents())
    for material in MATERIALS:
        with noting(problems, root):
            path = files.text(material)
            text = read_document(path) if path else texts.story_in(preregistration, material)
            source = "file" if path else "preregistration" if text else "missing"
            archive.text_sources[material.name] = source
            add = _add_selection if material.cues else _add_summarised
            add(archive, files, material, text)
    raise_any(problems)
    return archive


def _add_summarised(archive: Archive, files: Files, material: Material, text: str) -> None:
    paths = {"first": _needed(files.sheet(material, second=False), material, "coding sheet")}
    if second := files.sheet(material, second=True):
        paths["second"] = second
    sheets = {coder: read_coding_sheet(path) for coder, path in paths.items()}
    propositions = numbered_propositions(list(sheets.values()))
    # Predicate notation is in capitals; anything else is the story, cut into segments.
    if not any(each.text.isupper() for each in propositions):
        if not text:
            text = " ".join(each.text for each in propositions)
            archive.text_sources[material.name] = "sheets"
        text = texts.part_joined_words(text, propositions)
        propositions = [texts.in_story_spelling(each, text) for each in propositions]
    if material.passages:
        propositions = [structs.replace(it, episode="".join(it.tags)) for it in propositions]
    story = Story(material.name, text or MISSING_TEXT, tuple(propositions))
    archive.stories[story.name] = story
    outputs = _needed(files.outputs(material), material, "outputs (.docx)")
    archive.transcripts += read_summaries(outputs, story.name)
    for coder, sheet in sheets.items():
        codes = codes_in(sheet, story)
        archive.codes.setdefault(coder, []).extend(codes)
        _add_counts(archive, files, material, coder, codes)


def _add_selection(archive: Archive, files: Files, material: Material, text: str) -> None:
    path = _needed(files.outputs(material), material, "outputs (.docx)")
    outputs = read_selections(path, material.name)
    if text:
        report, statements = texts.split_report(text, files.text(material) or files.root)
    else:
        report, statements = MISSING_TEXT, statements_chosen(outputs, material.cues, path)
    propositions = tuple(
        Proposition(str(number), statement, (tag,))
        for number, (statement, tag) in enumerate(zip(statements, STATEMENT_TAGS, strict=True), 1)
    )
    story = archive.stories[material.name] = Story(material.name, report, propositions)
    archive.transcripts += outputs
    _add_counts(archive, files, material, "matching", selection_codes(outputs, story, path))


def _add_counts(
    archive: Archive, files: Files, material: Material, coder: str, codes: Sequence[RecordedCode]
) -> None:
    story, second = archive.stories[material.name], coder == "second"
    for resolutions in (False, True) if AMBIGUOUS in tag_totals(story) else (False,):
        path = files.counts(material, second, resolutions)
        if second and path is None:
            continue
        path = _needed(path, material, "counts (.csv)")
        counts = read_count_file(path, story, resolutions)
        archive.disagreements += disagreements(counts, codes, story, coder, path.name)
        if not second:
            archive.counts += counts


def _needed(path: Path | None, material: Material, what: str) -> Path:
    if path is None:
        raise RetoldError(Problem(f"The archive lacks the {what} of '{material.name}'.", DOWNLOAD))
    return path
