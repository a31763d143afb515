"""The count files behind the published numbers, and where they differ from the sheets."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from retold.errors import Problem
from retold.kinds.chain.osf.catalogue import tag_named
from retold.kinds.chain.recorded_tables import tag_totals
from retold.reading.problems import noting, raise_any, refuse
from retold.reading.tables import read_table
from retold.reading.values import parse_resolution, parse_whole_number
from retold.study.records import RESOLUTION_TAGS, RecordedCode, RecordedCount, Story

TAG_OF_RESOLUTION: dict[str | None, str] = {kind: tag for tag, kind in RESOLUTION_TAGS.items()}


class Disagreement(NamedTuple):
    """A count that is not what its own coder's codes add up to."""

    story: str
    chain: int
    step: int
    tag: str
    coder: str
    count_file: str
    count_in_file: int
    count_from_codes: int


def read_count_file(path: Path, story: Story, resolutions: bool) -> list[RecordedCount]:
    totals = tag_totals(story)
    counts = []
    problems: list[Problem] = []
    # One myth's files call the count "Total".
    columns = ("chain_id", "chain_step", "content", "count")
    for row in read_table(path, columns, aliases={"total": "count"}):
        if (content := row["content"]).lower() == "none":
            continue
        with noting(problems, path, row.line):
            tag = TAG_OF_RESOLUTION.get(parse_resolution(content)) if resolutions else None
            tag = tag or tag_named(content)
            if tag not in totals:
                cause = f"No proposition of '{story.name}' has the tag {content!r}."
                raise refuse(cause, "Use the authors' files unchanged.")
            chain, step = (parse_whole_number(row[name], name, 1) for name in columns[:2])
            # The counts come from pivot tables, which leave a zero blank.
            count = parse_whole_number(row["count"] or "0", "count")
            counts.append(RecordedCount(story.name, chain, step, tag, count, totals[tag]))
    raise_any(problems)
    return counts


def disagreements(
    counts: Iterable[RecordedCount],
    codes: Iterable[RecordedCode],
    story: Story,
    coder: str,
    count_file: str,
) -> list[Disagreement]:
    tags = {proposition.id: proposition.tags for proposition in story.propositions}
    tally = Counter(
        (code.chain, code.step, tag)
        for code in codes
        if code.present
        for tag in (*tags[code.proposition], TAG_OF_RESOLUTION.get(code.resolution))
    )
    return [
        Disagreement(story.name, row.chain, row.step, row.tag, coder, count_file, row.count, coded)
        for row in counts
        if (coded := tally[row.chain, row.step, row.tag]) != row.count
    ]
