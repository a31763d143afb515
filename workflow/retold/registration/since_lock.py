"""Compares a locked study's folder with its journal: what is lost, and what came in late."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from retold.checking.folder import numbered_files, open_folder
from retold.checking.records import Mark
from retold.paths import AMENDMENTS, JOURNAL, LOCK
from retold.registration.journal import (
    Drawn,
    Journal,
    content_digest,
    is_of_study,
    read_journal,
    results_before_the_journal,
    stored_replies,
)
from retold.registration.lock_file import Ledger
from retold.registration.records import EarlierResult

# Among an amendment's losses: the lock, an amendment or the journal itself.
RECORDS = "records"


@dataclass
class History:
    """What has happened to a study since it was locked. It only reads."""

    directory: Path
    ledger: Ledger

    @cached_property
    def journal(self) -> Journal:
        return read_journal(self.directory)

    @cached_property
    def results(self) -> list[EarlierResult]:
        """Every confirmatory result that this lock has had, the oldest first."""
        if self.journal.lines:
            return self.journal.results
        return results_before_the_journal(self.directory, self.ledger)

    @cached_property
    def _stored(self) -> dict[str, Drawn]:
        return stored_replies(self.directory, self.journal.replies)

    @cached_property
    def _data(self) -> dict[str, Drawn]:
        """Every reply that was ever drawn under this lock's label, as it first was."""
        label = self.ledger.lock.frozen.draw_label
        ever = self._stored | self.journal.replies
        return {key: drawn for key, drawn in ever.items() if drawn.draw_label == label}

    @cached_property
    def _times(self) -> dict[str, datetime]:
        return {key: datetime.fromisoformat(drawn.created) for key, drawn in self._data.items()}

    @property
    def has_data(self) -> bool:
        return bool(self._data)

    def experiment_of(self, key: str) -> str:
        """The experiment that a reply was drawn for. Blank for a coder's, which may serve any."""
        return self._data[key].experiment if key in self._data else ""

    def data_existed(self, time: str) -> bool:
        """Whether any reply, even one that was moved away, is older than this time."""
        return any(map(datetime.fromisoformat(time).__gt__, self._times.values()))

    @cached_property
    def of_other_locks(self) -> Counter[str]:
        """By experiment, the replies that an earlier lock drew in this folder."""
        lock = self.ledger.lock
        locked, label = datetime.fromisoformat(lock.locked_at), lock.frozen.draw_label
        return Counter(
            drawn.experiment
            for key, drawn in (self._stored | self.journal.replies).items()
            if drawn.draw_label and (drawn.draw_label != label or self._times[key] < locked)
        )

    @cached_property
    def lost_replies(self) -> dict[str, Drawn]:
        """Replies that the journal noted, and that were deleted or replaced by another draw."""
        locked = datetime.fromisoformat(self.ledger.lock.locked_at)
        return {
            key: drawn
            for key, drawn in self._data.items()
            if self._stored.get(key) != drawn
            and (not drawn.draw_label or self._times[key] >= locked)
        }

    @cached_property
    def lost_sheets(self) -> list[str]:
        """Sheets that were deleted or edited after a result had used them."""
        paths = {name: self.directory / name for name in self.journal.sheets}
        return [
            name
            for name, path in paths.items()
            if not path.is_file() or content_digest(path) != self.journal.sheets[name]
        ]

    @property
    def broken_record(self) -> str:
        """How the lock, the amendments and the journal disagree. Blank if they do not."""
        noted, links = self.journal.plan, self.ledger.links
        if self.journal.damaged:
            return f"{JOURNAL} was edited, at line {len(self.journal.lines) + 1}"
        if not noted:
            return f"{JOURNAL} is missing" if self.ledger.latest.frozen.journal else ""
        if noted[0] != links[0]:
            return f"{LOCK} is not the lock, or has not the date, that the journal noted"
        if noted != links[: len(noted)]:
            return f"{AMENDMENTS} lacks an amendment that the journal noted"
        return ""

    @property
    def new_losses(self) -> list[str]:
        """The lost replies, sheets and records that no amendment has admitted yet."""
        admitted = {name for amendment in self.ledger.amendments for name in amendment.losses}
        lost = [name for name in (*self.lost_sheets, *self.lost_replies) if name not in admitted]
        return [RECORDS, *lost] if self.broken_record else lost

    @cached_property
    def _rounds(self) -> dict[str, float]:
        """For each returned sheet, when a result first used it. Infinite if none has yet."""
        paths = numbered_files(self.directory, "returned").values()
        names = (path.relative_to(self.directory).as_posix() for path in paths)
        return {name: self.journal.sheet_lines.get(name, math.inf) for name in names}

    @property
    def has_new_codes(self) -> bool:
        """Whether a sheet has come in since the last result."""
        return bool(self.journal.lines) and math.inf in self._rounds_of_study

    @property
    def coding_rounds(self) -> int:
        return len(self._rounds_of_study)

    @cached_property
    def _rounds_of_study(self) -> set[float]:
        sheets = open_folder(self.directory).returned if self._rounds else []
        rounds = zip(self._rounds.values(), sheets, strict=True)
        return {when for when, sheet in rounds if is_of_study(sheet.imported, self.ledger)}

    @cached_property
    def late_marks(self) -> dict[str, dict[str, str]]:
        """By file and row, the experiment of each code that overrules one which a result used."""
        late: dict[str, dict[str, str]] = defaultdict(dict)
        if len(set(self._rounds.values())) < 2:
            return {}
        folder = open_folder(self.directory)
        standing: dict[object, tuple[Mark, float]] = {}
        for (name, when), sheet in zip(self._rounds.items(), folder.returned, strict=True):
            for row, mark in sheet.marks.items():
                cell = folder.cell(sheet.export, row)
                place = sheet.coder, folder.key(sheet.export).question, cell
                earlier, used = standing.get(place, (Mark(), when))
                now = mark.after(earlier)
                if used < when and _overrules(now, earlier):
                    late[name][row] = cell.output.experiment
                else:
                    standing[place] = now, when if earlier.present is None else used
        return dict(late)

    @cached_property
    def before_second_opinions(self) -> list[EarlierResult]:
        """The checked results that stood when another person's differing codes came in."""
        if self.coding_rounds < 2:
            return []
        folder, differed = open_folder(self.directory), {}
        first: dict[object, tuple[Mark, float]] = {}
        for when, sheet in zip(self._rounds.values(), folder.returned, strict=True):
            for row, mark in sheet.marks.items():
                cell = folder.cell(sheet.export, row)
                if mark.present is not None:
                    place = folder.key(sheet.export).question, cell
                    earlier, used = first.setdefault(place, (mark, when))
                    if used < when and _overrules(mark.after(earlier), earlier):
                        differed[cell.output.experiment] = when
        return [
            result
            for place, result in self.journal.latest_results.items()
            if result.is_checked
            and self.journal.result_lines[place] < differed.get(result.experiment, 0)
        ]


def _overrules(now: Mark, earlier: Mark) -> bool:
    """Whether an earlier code was changed. Filling in a blank is no change."""
    pairs = zip(earlier.code, now.code, strict=True)
    return any(before is not None and before != after for before, after in pairs)
