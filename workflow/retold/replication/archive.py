"""One zip from which a stranger can check a study. The same study gives the same bytes."""

import hashlib
import zipfile
from pathlib import Path

from retold import __version__
from retold.core.files import draft_for, file_digest, put_in_place, readable_json
from retold.errors import Problem, RetoldError
from retold.paths import (
    BUNDLE,
    DICTIONARY,
    LOAD_SCRIPT,
    PROVENANCE,
    REFIT_SCRIPT,
    RESPONSES,
    RESULTS,
    TABLES,
)
from retold.replication.contents import (
    Contents,
    content_of,
    evidence_files,
    input_files,
    named_files,
)
from retold.study.sources import Sources

# Format 2 adds the journal, and the study's own rules and scripts.
FORMAT = 2
FORMATS = (1, FORMAT)
MANIFEST = "archive.json"
CHECKSUMS = "SHA256SUMS"
MAX_BYTES = 4_000_000_000
MAX_FILES = 1_000_000
OWN_CODE = tuple(map(Path, ("Snakefile", "scripts", "workflow", "rules")))
EPOCH = (1980, 1, 1, 0, 0, 0)
README = """\
# A retold study

To check it, run `retold verify` on this zip. That needs no key and calls no model.

| Path | Holds |
|---|---|
| results/report.html | The report |
| results/exports/ | The methods and results sections, and tables for a manuscript |
| results/load.R | Loads every table into R |
| results/tables/ | Every table, codes included; results/dictionary.csv explains each column |
| results/refit.R | Refits the mixed models from the CSV files, in plain R |
| resources/responses/ | Every reply, with its request: refused, truncated and pilot replies too |
| config/, stories/, resources/, external/ | The inputs |
| preregistration.md, amendments.jsonl | The lock and its amendments, if the study has them |
| journal.jsonl | What was drawn, coded and found under the lock, in order |
| Snakefile, scripts/ | The authors' own rules and scripts. `retold verify` runs none of them |
| results/provenance.json, environment/ | The versions that ran, and retold's pinned environment |
| SHA256SUMS | A checksum of every other file, for `sha256sum -c` |
"""


def write_archive(sources: Sources, target: Path) -> int:
    """Returns the number of files packed."""
    directory = sources.directory
    results = (
        TABLES,
        DICTIONARY,
        REFIT_SCRIPT,
        LOAD_SCRIPT,
        PROVENANCE,
        RESULTS / "report.html",
        RESULTS / "exports",
        RESULTS / "figures",
    )
    pins = [
        path
        for path in (BUNDLE / "workflow" / "envs").iterdir()
        if path.suffix in (".txt", ".yaml")
    ]
    contents: Contents = {
        **input_files(sources),
        **evidence_files(directory),
        **named_files(directory, *OWN_CODE),
        **named_files(directory, RESPONSES, *results),
        **{f"environment/{path.name}": path for path in pins},
        "README.md": README.encode(),
        MANIFEST: readable_json({"format": FORMAT, "retold": __version__}),
    }
    sums = []
    with draft_for(target) as draft:
        with zipfile.ZipFile(draft, "w") as archive:
            for name in sorted(contents):
                content = content_of(contents[name])
                sums.append(f"{hashlib.sha256(content).hexdigest()}  {name}\n")
                _add(archive, name, content)
            _add(archive, CHECKSUMS, "".join(sums).encode())
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_BYTES or len(contents) >= MAX_FILES:
            cause = (
                f"The study is past the {MAX_BYTES:,} bytes or {MAX_FILES:,} files of an archive."
            )
            raise RetoldError(Problem(cause, "Share the folder: `retold verify` checks that too."))
        put_in_place(draft, target)
    return len(contents) + 1


def checksum_problems(folder: Path, exhaustive: bool) -> list[Problem]:
    """`exhaustive` also refuses files that the checksums do not list."""
    if not (folder / CHECKSUMS).is_file():
        return [Problem(f"This is not a retold archive: it has no {CHECKSUMS}.")]
    lines = (folder / CHECKSUMS).read_text(encoding="utf-8", errors="replace").splitlines()
    listed = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    present = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    problems = [
        Problem("This file was changed." if name in present else "This file is missing.", file=name)
        for name, digest in listed.items()
        if name not in present or file_digest(folder / name) != digest
    ]
    if exhaustive:
        extra = sorted(present - {*listed, CHECKSUMS})
        problems += [Problem("This file was added.", file=name) for name in extra]
    return problems


def _add(archive: zipfile.ZipFile, name: str, content: bytes) -> None:
    member = zipfile.ZipInfo(name, EPOCH)
    member.create_system, member.external_attr = 3, 0o100644 << 16
    archive.writestr(member, content, zipfile.ZIP_DEFLATED, 6)
