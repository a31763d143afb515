"""What survey tools add to a table: further header rows, and rows that are no participant's."""

import re

Lines = list[tuple[int, list[str]]]
IMPORT_ID = re.compile(r'\{\s*"ImportId"\s*:')
# Qualtrics' own columns, each with its label in the second row.
LABELS = {
    ("StartDate", "Start Date"),
    ("EndDate", "End Date"),
    ("RecordedDate", "Recorded Date"),
    ("ResponseId", "Response ID"),
    ("Duration (in seconds)", "Duration (in seconds)"),
    ("V1", "ResponseID"),
}
SURVEYMONKEY = "Open-Ended Response"
# In the column Status: Qualtrics' previews, tests and spam, and the submissions that Prolific's
# participants withdrew or never finished, or that the researcher rejected.
NO_PARTICIPANT = re.compile(
    r"survey (?:preview|test)|.*\bspam|returned|rejected|timed.out|screened.out", re.IGNORECASE
)
# Qualtrics' numeric export has these for the same.
NO_PARTICIPANT_CODES = {"1", "2", "8", "9", "12", "17", "40", "48"}


def extra_header_rows(header: list[str], following: Lines) -> int:
    """How many of the rows that follow a header hold its questions' wording or import codes."""
    for count, (_, cells) in enumerate(following[:2], start=1):
        if any(cells) and all(IMPORT_ID.match(cell) for cell in cells if cell):
            return count
    labels = following[0][1] if following else []
    return int(SURVEYMONKEY in labels or not LABELS.isdisjoint(zip(header, labels, strict=False)))


def is_no_participant(status: str, header: list[str]) -> bool:
    is_code = status in NO_PARTICIPANT_CODES and "ResponseId" in header
    return is_code or bool(NO_PARTICIPANT.fullmatch(status))
