"""Doubts about the coding."""

from collections.abc import Iterable, Iterator

from retold.kinds.chain.report.coder_tables import story_name
from retold.kinds.chain.report.lookups import ChainRun
from retold.report import wording as w
from retold.report.kind import Caution
from retold.report.lookups import having
from retold.tables.columns import TableRow

WEAK_KAPPA = 0.6
# On fewer decisions, one slip decides κ.
FEWEST_FOR_KAPPA = 20


def automatic_stories(run: ChainRun, rows: Iterable[TableRow]) -> list[tuple[str, str]]:
    """Each coder that is no person and stands behind a row, with the row's stories."""
    machines = {r["coder"] for r in run.rows("coders", human=False) if r["source"] != "matching"}
    pairs = (
        (row["coder"], story)
        for row in rows
        if row["coder"] in machines
        for story in run.chains[row["experiment"]].stories
    )
    return list(dict.fromkeys(pairs))


def unchecked_stories(run: ChainRun) -> dict[str, list[str]]:
    unchecked: dict[str, list[str]] = {}
    for coder, story in automatic_stories(run, having(run.primary, provisional=True)):
        unchecked.setdefault(coder, []).append(story)
    return unchecked


def from_coding(run: ChainRun) -> Iterator[Caution]:
    for coder, stories in unchecked_stories(run).items():
        text = (
            f"People have not checked the {coder} coder on these stories: "
            f"{w.listed(stories, 8)}. If it misses one kind of content more than another, it can "
            "fake or hide an effect."
        )
        yield Caution("Coder unchecked", text, "coding")
    uncorrected = [row for row in run.cell_tests if row["method"] != "corrected"]
    deciders = {(row["experiment"], row["coder"]) for row in uncorrected}
    biases = sorted(
        run.rows("coder_bias"), key=lambda r: (r["experiment"], r["coder"]) not in deciders
    )
    for row in biases:
        if row["warning"]:
            text = f"{row['experiment']}: {row['warning']}"
            if (row["experiment"], row["coder"]) not in deciders:
                text += " No conclusion here rests on its codes alone."
            yield Caution("Uneven coder", text, "coding")
    people = {row["coder"] for row in run.rows("coders", human=True)}
    deciding = automatic_stories(run, uncorrected)
    deciding += [(coder, "all") for coder, _ in deciding]
    weak = [
        f"{story_name(run, row)} (κ {w.number(row['kappa'])})"
        for row in run.rows("reliability", tag="all")
        if row["n"] >= FEWEST_FOR_KAPPA
        for coder, other in ((row["coder_a"], row["coder_b"]), (row["coder_b"], row["coder_a"]))
        if (coder, row["story"]) in deciding and other in people
        if row["kappa"] is not None and row["kappa"] < WEAK_KAPPA
    ]
    if weak:
        text = f"The automatic coder agrees poorly with people on {w.listed(weak, 8)}."
        yield Caution("Weak agreement", text, "coding")
