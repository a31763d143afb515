"""Whatever could undermine a finding. These stand at the top of the report."""

from collections.abc import Iterator
from typing import NamedTuple

from retold.report import wording as w
from retold.report.run import Run, cell_of, records
from retold.report.sentences import disagrees
from retold.statistics.frames import Cell
from retold.tables.replies import reply_warnings

MANY_EXCLUDED = 0.05
WEAK_KAPPA = 0.6
# With fewer of a story's codes from people, agreement says almost nothing.
CODES_TO_CHECK = 50
NOISY_JUDGE = 0.25
DECODING = {
    "constrained": (
        "Constrained decoding",
        "Decoding was constrained to a valid form, and so was not free,",
    ),
    "probabilities": (
        "Verdicts from probabilities",
        "The verdict was taken from the judge's next-token probabilities, not from written text,",
    ),
}


class Caution(NamedTuple):
    title: str
    text: str
    # The id of the section that has the details.
    section: str


def cautions(run: Run) -> list[Caution]:
    sources = (
        from_registration,
        from_coding,
        from_exclusions,
        from_replies,
        from_decoding,
        from_analysis,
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
    if registration.deviations:
        yield Caution("Deviations", "; ".join(registration.deviations), "preregistration")


def automatic_stories(run: Run) -> list[tuple[str, str]]:
    """Each coder that is no person and decides a hypothesis, with each story that it decides."""
    machines = {r["coder"] for r in run.rows("coders", human=False) if r["source"] != "matching"}
    pairs = (
        (row["coder"], story)
        for row in run.primary
        if row["coder"] in machines and row["experiment"] in run.chains
        for story in run.chains[row["experiment"]].stories
    )
    return list(dict.fromkeys(pairs))


def unchecked_stories(run: Run) -> dict[str, list[str]]:
    compared = run.rows("accuracy", tag="all")
    checked = {(row["coder"], row["story"]) for row in compared if row["n"] >= CODES_TO_CHECK}
    unchecked: dict[str, list[str]] = {}
    for coder, story in automatic_stories(run):
        if (coder, story) not in checked:
            unchecked.setdefault(coder, []).append(story)
    return unchecked


def from_coding(run: Run) -> Iterator[Caution]:
    for coder, stories in unchecked_stories(run).items():
        text = (
            f"The {coder} coder is unchecked on these stories: {w.listed(stories, 8)}. If it "
            "misses one kind of content more than another, it can fake or hide an effect. Have "
            "people code a sample, with “retold sheets export”: at least "
            f"{CODES_TO_CHECK} codes for each story."
        )
        yield Caution("Coder unchecked", text, "coding")
    for row in run.primary:
        if (corrected := run.beside(row, "corrected")) and disagrees(run, row, corrected):
            text = (
                f"{row['experiment']}, {w.spaced(row['contrast'])} ({cell_of(row).label}): the "
                f"coder gives {w.estimate_with_interval(row)} points, but corrected by people's "
                f"codes it is {w.estimate_with_interval(corrected)}. Name the person as "
                "analysis.primary_coder for the corrected effect to decide."
            )
            yield Caution("People's codes give another answer", text, "coding")
    deciders = {(row["experiment"], row["coder"]) for row in run.primary}
    biases = sorted(
        run.rows("coder_bias"), key=lambda r: (r["experiment"], r["coder"]) not in deciders
    )
    for row in biases:
        if row["warning"]:
            yield Caution("Uneven coder", f"{row['experiment']}: {row['warning']}", "coding")
    people, deciding = {r["coder"] for r in run.rows("coders", human=True)}, automatic_stories(run)
    weak = [
        f"{row['story']} (κ {w.number(row['kappa'])})"
        for row in run.rows("reliability", tag="all")
        for coder, other in ((row["coder_a"], row["coder_b"]), (row["coder_b"], row["coder_a"]))
        if (coder, row["story"]) in deciding and other in people
        if row["kappa"] is not None and row["kappa"] < WEAK_KAPPA
    ]
    if weak:
        text = f"The automatic coder agrees poorly with people on {w.listed(weak, 8)}."
        yield Caution("Weak agreement", text, "coding")


def losses(run: Run) -> Iterator[tuple[str, int, int, str]]:
    """Where, how many were lost, out of how many, and of what."""
    ended = run.rows("exclusions", unit="later step")
    for table, kept, noun in (("responses", "valid", "replies"), ("codes", "present", "codes")):
        frame = run.tables[table]
        lost = ~frame[kept].fillna(False) if table == "responses" else frame[kept].isna()
        by = [frame[name] for name in Cell._fields]
        sums = lost.groupby(by, observed=True).agg(["sum", "size"]).reset_index()
        for row in records(sums):
            cell = cell_of(row)
            later = sum(r["count"] for r in ended if cell_of(r) == cell and table == "responses")
            yield f"{cell.experiment} ({cell.label})", row["sum"] + later, row["size"] + later, noun
    for name in run.judging:
        asked = run.rows("questions", experiment=name)
        yield name, sum(bool(row["excluded"]) for row in asked), len(asked), "questions"


def from_exclusions(run: Run) -> Iterator[Caution]:
    heavy = [
        f"{lost:,} of {total:,} {noun} in {where}"
        for where, lost, total, noun in losses(run)
        if lost and lost >= MANY_EXCLUDED * total
    ]
    if heavy:
        text = f"Missing from the analysis: {w.listed(heavy, 8)}. What is left may not be typical."
        yield Caution("Many exclusions", text, "exclusions")


def from_replies(run: Run) -> Iterator[Caution]:
    for warning in reply_warnings(run.tables["responses"]):
        yield Caution("Doubtful replies", warning, "provenance")


def from_decoding(run: Run) -> Iterator[Caution]:
    responses = run.tables["responses"]
    for decoding, (title, text) in DECODING.items():
        used = responses.loc[responses["decoding"] == decoding, "experiment"]
        if names := [f"“{name}”" for name in used.unique()]:
            replies = w.counted(len(used), "reply", "replies")
            yield Caution(title, f"{text} for {replies} in {w.listed(names)}.", "provenance")


def from_analysis(run: Run) -> Iterator[Caution]:
    if any(row["status"] != "skipped" for row in run.rows("effects", engine="statsmodels")):
        text = (
            "statsmodels stood in for lme4. The paper's estimate is the same, but its degrees of "
            "freedom and p-value can differ, and the mixed logistic models need lme4."
        )
        yield Caution("Not lme4", text, "estimates")
    if any(row["method"] == "paper" for row in run.primary):
        text = (
            "The paper's mixed model decides here, and it often finds a bias where there is none."
        )
        yield Caution("Miscalibrated test", text, "answers")
    for row in run.rows("effects", coder="verdict", contrast="repeat_flip"):
        if (row["estimate"] or 0) >= NOISY_JUDGE:
            text = (
                f"In “{row['experiment']}”, {row['model']} changes {w.percent(row['estimate'], 0)} "
                "of its verdicts on a plain repeat. A coin toss would change about half."
            )
            yield Caution("Noisy judge", text, "judges")
    for warning in run.context.design_warnings:
        yield Caution("Design", warning, "provenance")
