"""Whatever could undermine a finding. These stand at the top of the report."""

from collections import Counter
from collections.abc import Iterator

from retold.checking.lapsed import lapsed_warnings
from retold.collecting.rows import SET_ASIDE
from retold.report import wording as w
from retold.report.kind import Caution
from retold.report.lookups import cell_of, tally_by_cell
from retold.report.run import Run
from retold.statistics.frames import Cell
from retold.tables.replies import reply_warnings

MANY_EXCLUDED = 0.05
DECODING = {
    "constrained": (
        "Constrained decoding",
        "Decoding was constrained to a valid form, and so was not free,",
    ),
    "probabilities": (
        "Answers from probabilities",
        "The answer was taken from the model's next-token probabilities, not from written text,",
    ),
}


def cautions(run: Run) -> list[Caution]:
    sources = (
        from_registration,
        from_kinds,
        from_exclusions,
        from_replies,
        from_decoding,
        from_analysis,
        from_labels,
    )
    return list(dict.fromkeys(caution for source in sources for caution in source(run)))


def from_registration(run: Run) -> Iterator[Caution]:
    if not (registration := run.context.registration):
        return
    if registration.adopted:
        text = (
            "Replies drawn before the lock were adopted, so the plan was not fixed blind to them."
        )
        yield Caution("Data came first", text, "preregistration")
    if late := sum(amendment.data_existed for amendment in registration.amendments):
        text = f"The plan had {w.counted(late, 'amendment')} when data already existed."
        yield Caution("Amended after data", text, "preregistration")
    if registration.withdrawn:
        text = f"Registered, and removed when data existed: {w.listed(registration.withdrawn)}."
        yield Caution("Hypotheses withdrawn", text, "preregistration")
    if run.replies_set_aside:
        replies = w.counted(run.replies_set_aside, "reply", "replies")
        text = (
            f"Amendments left out {replies} drawn under the lock, whose results may have been seen."
        )
        yield Caution("Data set aside", text, "preregistration")
    if registration.replies_of_other_locks:
        replies = w.counted(registration.replies_of_other_locks, "reply", "replies")
        text = f"This folder once held {replies} drawn under another lock, perhaps with results."
        yield Caution("An earlier lock", text, "preregistration")
    if registration.deviations:
        yield Caution("Deviations", "; ".join(registration.deviations), "preregistration")


def from_kinds(run: Run) -> Iterator[Caution]:
    return (caution for kind in run.kinds for caution in kind.cautions())


def replies_by_cell(run: Run) -> Iterator[tuple[Cell, int, int, int]]:
    """How many replies are invalid, how many steps they cost after them, and the planned total."""
    ended = run.rows("exclusions", unit="later step")
    responses = run.responses
    for cell, lost, total in tally_by_cell(responses, ~responses["valid"].fillna(False)):
        later = sum(row["count"] for row in ended if cell_of(row) == cell)
        yield cell, lost, later, total + later


def losses(run: Run) -> Iterator[tuple[str, int, int, str]]:
    """Where, how many were lost, out of how many, and of what."""
    for cell, lost, later, total in replies_by_cell(run):
        yield f"{cell.experiment} ({cell.label})", lost + later, total, "replies"
    yield from (loss for kind in run.kinds for loss in kind.losses())


def from_exclusions(run: Run) -> Iterator[Caution]:
    heavy = [
        f"{lost:,} of {total:,} {noun} in {where}"
        for where, lost, total, noun in losses(run)
        if lost and lost >= MANY_EXCLUDED * total
    ]
    if heavy:
        text = f"Missing from the analysis: {w.listed(heavy, 8)}. What is left may not be typical."
        yield Caution("Many exclusions", text, "exclusions")
    if by_hand := [
        f"{count:,} in {cell.experiment} ({cell.label})"
        for cell, count in set_aside_by_cell(run).items()
    ]:
        text = f"The researcher set replies aside after reading them: {w.listed(by_hand, 8)}."
        yield Caution("Replies set aside", text, "exclusions")
    for warning in lapsed_warnings(run.tables["exclusions"]):
        yield Caution("Codes that no longer apply", warning, "exclusions")


def set_aside_by_cell(run: Run) -> Counter[Cell]:
    counts: Counter[Cell] = Counter()
    for row in run.rows("exclusions", unit="reply"):
        if row["reason"].startswith(SET_ASIDE):
            counts[cell_of(row)] += row["count"]
    return counts


def from_replies(run: Run) -> Iterator[Caution]:
    for warning in reply_warnings(run.responses, run.study.experiments):
        yield Caution("Doubtful replies", warning, "exclusions")


def from_decoding(run: Run) -> Iterator[Caution]:
    responses = run.responses
    for decoding, (title, text) in DECODING.items():
        used = responses.loc[responses["decoding"] == decoding, "experiment"]
        if names := [f"“{name}”" for name in used.unique()]:
            replies = w.counted(len(used), "reply", "replies")
            yield Caution(title, f"{text} for {replies} in {w.listed(names)}.", "provenance")


def from_analysis(run: Run) -> Iterator[Caution]:
    if any(row["status"] != "skipped" for row in run.rows("effects", engine="statsmodels")):
        text = (
            "The mixed models were fitted in Python (statsmodels), and not in R (lme4). The "
            "estimates are the same, but degrees of freedom and p-values can differ, and the "
            "mixed logistic models are left out."
        )
        yield Caution("Fitted without R", text, "provenance")
    for warning in run.context.design_warnings:
        yield Caution("Weak design", warning, "")


def from_labels(run: Run) -> Iterator[Caution]:
    named = (row[it] for row in run.rows("effects") for it in ("contrast", "coder", "condition"))
    known = f"{run.study} {set(named)} {run.rows('coders')}"
    if unknown := [f"“{name}”" for name in run.labels if name not in known]:
        text = f"Nothing in the study is named {w.listed(unknown, joint='or')}. Correct `labels`."
        yield Caution("Labels not used", text, "")
