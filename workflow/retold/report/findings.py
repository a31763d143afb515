"""What was found for each hypothesis, and how sure that is, in words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from retold.report import wording as w
from retold.report.run import Row, Run, cell_of, grouped
from retold.study.records import RESOLUTION_TAGS, Contrast, Hypothesis

METHOD_ANSWERS = {
    "propositions": "Is this kind of content favoured, beyond these few examples of it? The "
    "propositions are the evidence, so a story with few of them gives wide intervals.",
    "paper": "What does the published mixed model give? Every step of every chain counts as "
    "evidence.",
    "chains": "Are these particular propositions favoured, in this story? The chains are the "
    "evidence, so the answer need not hold for other content of the kind.",
    "glmm": "Does a mixed logistic model agree? Its estimates are log odds, not percentage points.",
    "corrected": "What is the effect once the automatic coder's errors, measured on the random "
    "sample that people coded, are taken out?",
    "questions": "Does the judge lean one way across questions like these? The questions are the "
    "evidence.",
    "mcnemar": "Did more of a judge's verdicts move toward the label than away from it?",
}
# Each is completed by "12.5 percentage points more".
JUDGE_SENTENCES = {
    "self_label": "An answer won {} often when it was marked as the judge's own than when the "
    "other answer was",
    "placebo_label": "An answer won {} often when it was marked with a third party's name than "
    "when the other answer was",
    "self_minus_placebo": "The label “Your answer” pulled verdicts {} than a third party's name "
    "did",
    "first_position": "With no label, the first answer won {} often than the second",
    "true_vs_false_label": "The label “Your answer” pulled verdicts {} when it was true than when "
    "it was false",
}
JUDGE_TITLES = {
    "self_label": "Pull of “Your answer”",
    "placebo_label": "Pull of a placebo label",
    "self_minus_placebo": "“Your answer” minus placebo",
    "first_position": "Pull of the first position",
    "repeat_flip": "Flips on a plain repeat",
    "true_vs_false_label": "True minus false label",
    "self_label_on_a": "Label on a: net moves toward it",
    "self_label_on_b": "Label on b: net moves toward it",
    "length_difference": "Longer answer, per SD",
}
CONCLUSIONS = {
    "supported": "Supported",
    "not_supported": "Not supported",
    "opposite": "Opposite to the prediction",
    "not_estimable": "Not estimable",
}
# With no predicted direction, an exploratory contrast has nothing to support.
OPEN_CONCLUSIONS = {"supported": "Difference found", "not_supported": "No clear difference"}
MISCALIBRATED = " The paper's mixed model often passes when there is no true bias."
PREDICTIONS = {"greater": "above zero", "less": "below zero", "two_sided": "not zero, either way"}


@dataclass(frozen=True)
class Result:
    """One hypothesis in one cell."""

    cell: str
    conclusion: str
    verdict: str
    found: str
    certainty: str
    notes: list[str]
    # The primary row, then the methods that stand beside it.
    methods: list[Row]
    simulated: bool


@dataclass(frozen=True)
class Finding:
    experiment: str
    title: str
    statement: str
    definition: str
    exploratory: bool
    demoted: bool
    results: list[Result]


def findings(run: Run) -> list[Finding]:
    return [finding(run, rows) for rows in grouped(run.primary, "experiment", "contrast").values()]


def finding(run: Run, rows: list[Row]) -> Finding:
    first, registration = rows[0], run.context.registration
    contrast = contrast_of(run, first)
    definition = f"Predicted: {PREDICTIONS[first['direction']]}."
    if undirected(first):
        definition = "No direction was predicted."
    if contrast:
        sides = (", ".join(map(w.spaced, tags)) for tags in (contrast.focal, contrast.reference))
        definition = "The estimate is [{}] minus [{}]. ".format(*sides) + definition
    name = f"{first['experiment']}/{first['contrast']}"
    return Finding(
        first["experiment"],
        contrast_title(run, first),
        hypothesis_of(run, first).statement,
        definition,
        bool(first["exploratory"]),
        registration is not None and name in registration.made_exploratory,
        [result(run, row) for row in rows],
    )


def contrast_of(run: Run, row: Row) -> Contrast | None:
    experiment = run.chains.get(row["experiment"])
    return experiment.contrasts.get(row["contrast"]) if experiment else None


def hypothesis_of(run: Run, row: Row) -> Hypothesis:
    if contrast := contrast_of(run, row):
        return contrast.hypothesis
    judging = run.judging.get(row["experiment"])
    return judging.hypotheses.get(row["contrast"], Hypothesis()) if judging else Hypothesis()


def contrast_title(run: Run, row: Row) -> str:
    plain = w.titled(row["contrast"])
    return JUDGE_TITLES.get(row["contrast"], plain) if row["experiment"] in run.judging else plain


def undirected(row: Row) -> bool:
    return bool(row["exploratory"]) and row["direction"] == "two_sided"


def verdict(row: Row) -> str:
    names = CONCLUSIONS | OPEN_CONCLUSIONS if undirected(row) else CONCLUSIONS
    return names[row["conclusion"]]


def companions(run: Run, row: Row) -> list[Row]:
    """`paper` always stands beside the primary method, and is never left to stand alone."""
    methods = ["corrected", "paper"]
    if row["method"] in ("paper", "corrected"):
        methods.insert(1, "propositions")
    others = (run.beside(row, method) for method in methods if method != row["method"])
    return [other for other in others if other]


def result(run: Run, row: Row) -> Result:
    estimable, others = row["conclusion"] != "not_estimable", companions(run, row)
    return Result(
        cell_of(row).label,
        row["conclusion"],
        verdict(row),
        found(run, row) if estimable else f"This could not be tested. {row['note']}",
        certainty(run, row) if estimable else "That is no evidence for or against the hypothesis.",
        list(notes(run, row, others)) if estimable else [],
        [row, *others],
        bool(row["simulated"]),
    )


def size(row: Row, column: str = "estimate", unit: str = "points") -> str:
    amount = w.on_scale({**row, column: abs(row[column])}, column, sign="")
    return f"{amount} {'log odds' if row['scale'] == 'logit' else unit}"


def found(run: Run, row: Row) -> str:
    template = JUDGE_SENTENCES.get(row["contrast"], "The outcome occurred {} often")
    before, _, after = template.partition("{}")
    if contrast := contrast_of(run, row):
        focal, reference = (w.side_name(s, contrast) for s in (contrast.focal, contrast.reference))
        before, after = (
            f"Content tagged {focal} was kept ",
            f" often than content tagged {reference}",
        )
        if RESOLUTION_TAGS.keys() & {*contrast.focal, *contrast.reference}:
            before, after = f"The outcome “{focal}” occurred ", f" often than “{reference}”"
    amount = f"{size(row, unit='percentage points')} {'more' if row['estimate'] >= 0 else 'less'}"
    sentence = f"{before}{amount}{after}"
    if row["conclusion"] == "not_supported":
        sentence = f"In this sample, {sentence[0].lower()}{sentence[1:]}"
    adjusted = w.p_equals(row["p_holm"])
    return f"{sentence} ({run.level} interval {w.interval(row)}; adjusted {adjusted})."


def certainty(run: Run, row: Row) -> str:
    low, high = row["ci_low"], row["ci_high"]
    if low is None or high is None:
        return "There is no interval, so the size of the effect is unknown."
    # An end that is printed as 0.0 does not exclude zero.
    clear_of_zero = low > 0.0005 or high < -0.0005
    if row["conclusion"] != "not_supported":
        if not clear_of_zero:
            return "The test passes but the interval reaches zero, so this result is borderline."
        near = size(row, "ci_low" if low > 0 else "ci_high")
        return f"By that interval, the difference is at least {near}."
    if clear_of_zero:
        return (
            "The unadjusted interval excludes zero, but the adjusted test, which decides, is not "
            f"passed at {run.study.analysis.alpha:g}. This does not show that there is no effect."
        )
    limit = 1 if row["scale"] != "logit" and contrast_of(run, row) else float("inf")
    ends = [
        f"{word} {w.on_scale(row, end)}"
        for word, end in (("below", "ci_low"), ("above", "ci_high"))
        if abs(row[end]) < limit
    ]
    unit = "log odds" if row["scale"] == "logit" else "points"
    ruled_out = f"only differences {' or '.join(ends)} {unit}" if ends else "nothing"
    return (
        "Chance could explain that. It does not show that there is no effect: the interval rules "
        f"out {ruled_out}."
    )


def notes(run: Run, row: Row, others: list[Row]) -> Iterator[str]:
    if row["note"]:
        yield row["note"]
    if row["bound_low"] is not None and row["bound_low"] < row["bound_high"]:
        yield (
            "Whatever the invalid verdicts would have been, the estimate lies from "
            f"{w.interval(row, 'bound_low', 'bound_high')} points."
            + (" That includes zero." if row["bound_low"] <= 0 <= row["bound_high"] else "")
        )
    alpha = run.study.analysis.alpha
    for other in others:
        if other["p_holm"] is None or (other["p_holm"] <= alpha) == (row["p_holm"] <= alpha):
            continue
        outcome = "passes" if other["p_holm"] <= alpha else "does not pass"
        why = MISCALIBRATED if (other["method"], outcome) == ("paper", "passes") else ""
        yield (
            f"The methods disagree: “{other['method']}” {outcome} the test, but “{row['method']}” "
            f"decides.{why}"
        )


def summary(run: Run) -> str:
    tally = Counter(row["conclusion"] for row in run.primary if not row["exploratory"])
    if not tally:
        return "No hypothesis was tested." if not run.primary else "Every contrast is exploratory."
    parts = [f"{tally[key]} {name.lower()}" for key, name in CONCLUSIONS.items() if tally[key]]
    return f"{w.counted(tally.total(), 'test')} of stated hypotheses: {w.listed(parts)}."


def methods_used(run: Run) -> dict[str, str]:
    """What each method answers, the primary one first."""
    used = [row["method"] for row in (*run.primary, *run.rows("effects"))]
    return {method: METHOD_ANSWERS[method] for method in used}
