"""Writes the 2023 archive as an ordinary study."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from msgspec.structs import astuple

from retold.core.files import write_atomically
from retold.errors import Problem, RetoldError
from retold.kinds.chain.osf.archive import Archive, read_archive
from retold.kinds.chain.osf.counts import Disagreement
from retold.study.records import RecordedCode, RecordedCount, RecordedOutput

ADVICE = {
    "preregistration": (
        "The text of {names} was taken from the preregistration's PDF, where a page break can "
        "pass for a paragraph's end."
    ),
    "sheets": (
        "The text of {names} was put together from the coding sheets, whose punctuation differs "
        "from the original's."
    ),
    "missing": (
        "The text of {names} was not found. The 2023 results do not need it. Before you add a "
        "model, install pdftotext (in poppler) and import again, or copy each text from the "
        "preregistration's PDF into stories/NAME/story.txt."
    ),
}


@dataclass(frozen=True)
class ImportSummary:
    """Prints as the message for the user."""

    stories: int
    outputs: int
    codes: dict[str, int]
    counts: int
    disagreements: int
    notes: tuple[str, ...]

    def __str__(self) -> str:
        codes = " and ".join(f"{n:,} by the {coder} coder" for coder, n in self.codes.items())
        lines = (
            f"Imported {self.stories} stories, {self.outputs} outputs and {self.counts} published "
            f"counts. Codes: {codes}.",
            f"The archive's counts and sheets differ in {self.disagreements} cells, listed in "
            "resources/disagreements.csv.",
        )
        return "\n".join((*lines, *self.notes))


def import_osf(source: Path, directory: Path) -> ImportSummary:
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        cause = "This is not an empty folder."
        raise RetoldError(Problem(cause, "Name a new folder for the study.", directory))
    archive = read_archive(source)
    try:
        for name, content in _study_files(archive):
            write_atomically(directory / name, content.encode())
    except OSError as error:
        cause = f"The study cannot be written: {error.strerror}."
        raise RetoldError(Problem(cause, "Name another folder.", directory)) from None
    return ImportSummary(
        stories=len(archive.stories),
        outputs=len(archive.transcripts),
        codes={coder: len(codes) for coder, codes in archive.codes.items()},
        counts=len(archive.counts),
        disagreements=len(archive.disagreements),
        notes=tuple(_notes(archive)),
    )


def _study_files(archive: Archive) -> Iterator[tuple[str, str]]:
    for name, story in archive.stories.items():
        rows = ((it.id, it.text, "|".join(it.tags), it.episode) for it in story.propositions)
        yield f"stories/{name}/story.txt", story.text + "\n"
        yield f"stories/{name}/propositions.csv", _csv(("id", "text", "tags", "episode"), rows)
    outputs, counts = map(astuple, archive.transcripts), map(astuple, archive.counts)
    yield "resources/transcripts.csv", _csv(RecordedOutput.__struct_fields__, outputs)
    yield "resources/counts-published.csv", _csv(RecordedCount.__struct_fields__, counts)
    for coder, codes in archive.codes.items():
        table = _csv(RecordedCode.__struct_fields__, map(astuple, codes))
        yield f"resources/codes-{coder}.csv", table
    yield "resources/disagreements.csv", _csv(Disagreement._fields, archive.disagreements)
    # Last, so that an import that was cut short is not a study.
    yield (
        "config/config.yaml",
        files("retold.kinds.chain.osf").joinpath("config.yaml").read_text("utf-8"),
    )


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(
        [int(cell) if isinstance(cell, bool) else cell for cell in row] for row in rows
    )
    return stream.getvalue()


def _notes(archive: Archive) -> Iterator[str]:
    for source, advice in ADVICE.items():
        if names := [name for name, found in archive.text_sources.items() if found == source]:
            yield advice.format(names=", ".join(names))
    twice = {code.story for code in archive.codes.get("second", ())}
    if once := sorted({code.story for code in archive.codes["first"]} - twice):
        yield f"The archive has no sheet by the second coder for {', '.join(once)}."
