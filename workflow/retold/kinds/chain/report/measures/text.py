"""Sentences on measures, additions and people, for the page and the manuscript."""

from collections.abc import Iterator
from math import isnan, nan

from retold.kinds.chain.measures.measurer import measurer_of
from retold.kinds.chain.report.lookups import ChainRun
from retold.kinds.chain.report.measures.tables import answer, in_units, outcome_name
from retold.report import wording as w
from retold.report.lookups import grouped, records
from retold.report.references import Reference
from retold.tables.columns import CELL, TableRow

PEREZ = Reference(
    "perez2025",
    (
        *("Perez, J.", "Kovač, G.", "Léger, C.", "Colas, C.", "Molinaro, G.", "Derex, M."),
        *("Oudeyer, P.-Y.", "Moulin-Frier, C."),
    ),
    2025,
    "When LLMs play the telephone game: Cultural attractors as conceptual tools to evaluate LLMs "
    "in multi-turn settings",
    "International Conference on Learning Representations",
)
VADER = Reference(
    "hutto2014",
    ("Hutto, C. J.", "Gilbert, E."),
    2014,
    "VADER: A parsimonious rule-based model for sentiment analysis of social media text",
    "Proceedings of the International AAAI Conference on Web and Social Media",
    *("8", "1", "216–225", "10.1609/icwsm.v8i1.14550"),
)
FLESCH = Reference(
    "flesch1948",
    ("Flesch, R.",),
    1948,
    "A new readability yardstick",
    *("Journal of Applied Psychology", "32", "3", "221–233", "10.1037/h0057532"),
)
HALL = Reference(
    "hall1992",
    ("Hall, P.",),
    1992,
    "On the removal of skewness by transformation",
    *("Journal of the Royal Statistical Society: Series B", "54", "1", "221–228"),
)
REFERENCES = (PEREZ, VADER, FLESCH, HALL)
CITED = {"sentiment": VADER, "readability": FLESCH}
# With more attractors or comparisons than this, the prose leaves them to the table.
IN_PROSE = 12
IN_OVERVIEW = 4


def meanings(run: ChainRun) -> dict[str, str]:
    return {name: it for own in run.chains.values() for name, it in own.measure_texts().items()}


def measures(run: ChainRun) -> Iterator[str]:
    for name, meaning in meanings(run).items():
        work = CITED.get(run.study.measures[name].kind)
        yield f"The measure “{run.label(name)}” was {meaning}{f' ({work})' if work else ''}."
    for row in run.rows("addition_accuracy"):
        if row["precision"] is None or row["recall"] is None:
            yield f"In “{run.label(row['experiment'])}”, people did not validate the additions."
            continue
        yield (
            f"In “{run.label(row['experiment'])}”, people checked {row['n_found']} flagged "
            f"sentences and {row['n_passed']} others, drawn at random: the finder's precision was "
            f"{w.bounded(row['precision'])}, and its recall {w.bounded(row['recall'])}."
        )


def analysis(run: ChainRun) -> Iterator[str]:
    """Describes only the tests that were made."""
    tested = [it for it in (*run.primary, *run.rows("people")) if it["p"] is not None]
    used = {row["unit"] for row in tested}
    if "stories" in used:
        yield (
            "Changes along the chains and differences between conditions were tested by paired t "
            "tests on the stories' means."
        )
    for units in sorted(used & {"chains", "populations"}):
        yield (
            f"With {'at most ' * (units != 'chains')}one story the {units} were the "
            "units: a change was tested by a paired t test, and a difference between conditions by "
            "Welch's."
        )
    if any("propositions" in unit or "episodes" in unit for unit in used):
        yield (
            "To compare an effect between conditions in one story, we took each proposition's "
            "difference in retention between them, and shuffled the propositions' tags."
        )
    if any("skewed" in (row["note"] or "") for row in tested):
        shrunk = ", with the skewness of n stories shrunk by n / (n + 8)"
        yield (
            "Where the paired differences had a skewness beyond 0.5, we report the more cautious "
            f"of the paired test and its correction by {HALL.named}"
            f"{shrunk if 'stories' in used else ''}."
        )
    if any("lack a value" in (row["note"] or "") for row in tested):
        yield (
            "Where chains ended early, the interval covers the cases in which they had strayed as "
            "far as any chain was seen to. The length of a reply that was cut off was counted at "
            "the cap, and allowed to be twice that."
        )
    if run.rows("attractors", status="ok"):
        yield (
            f"Following {PEREZ.named}, we fitted each measure's last value to an earlier one, over "
            "chains. With intercept a and slope b, the attractor's position is a / (1 − b) and its "
            "strength 1 − |b|. Noise in each text biases their least-squares slope toward zero, so "
            "we used the step before that one as an instrument. Intervals come from a jackknife "
            "over stories (over chains, with one story), by Fieller's method for the position."
        )


def overview(run: ChainRun) -> Iterator[str]:
    """Where the measures went, in the experiments that test no hypothesis."""
    by = [*CELL, "measure"]
    means = run.tables["measures"].groupby([*by, "step"], observed=True)["value"].mean()
    said = []
    for row in run.rows("attractors", method="published", from_step=0):
        if run.chains[row["experiment"]].tests():
            continue
        steps = 0, row["to_step"]
        first, last = (means.get((*(row[name] for name in by), step), nan) for step in steps)
        if not isnan(first + last):
            digits = w.places({"estimate": max(abs(first), abs(last))})
            said.append(
                f"In {run.label(row['experiment'])} ({run.cell_label(row)}), the mean of "
                f"“{run.label(row['measure'])}” went from {w.number(first, digits)} in the source "
                f"to {w.number(last, digits)} at step {row['to_step']}."
            )
    if said:
        yield " ".join([*said[:IN_OVERVIEW], "These are descriptions, and not tests."])
    yield from settling(run, most=IN_OVERVIEW)


def tasks(run: ChainRun) -> Iterator[str]:
    for name in dict.fromkeys(name for design in run.chains.values() for name in design.people):
        task = run.study.models[name].settings["task"].strip().rstrip(".")
        yield (
            f"The people (“{run.relabelled(name)}”) had this task: {task}. A model has the text "
            "before it as it writes, and follows a prompt. A difference between the two may "
            "therefore come from the task, or from who coded it."
        )


def unchecked_additions(run: ChainRun) -> Iterator[str]:
    for row in run.rows("addition_accuracy", provisional=True):
        yield (
            f"In {run.label(row['experiment'])}, additions were found automatically. "
            f"{row['caution']} Use `retold sheets export --additions 100` to draw a sample."
        )


def unmeasured(run: ChainRun) -> Iterator[str]:
    counts = run.tables["measures"].groupby(["experiment", "measure", "note"], observed=True).size()
    for row in records(counts.rename("count").reset_index()):
        yield (
            f"In {run.label(row['experiment'])}, “{run.label(row['measure'])}” has no value for "
            f"{w.counted(row['count'], 'text')}. {row['note']}"
        )


def _runs(run: ChainRun, row: TableRow) -> str:
    return "populations" if run.chains[row["experiment"]].population else "chains"


def _attractor(run: ChainRun, row: TableRow) -> str:
    measure = f"“{run.label(row['measure'])}”"
    unit = measurer_of(run.chains[row["experiment"]].measures[row["measure"]]).unit
    if row["position"] is not None:
        value, _, interval = in_units(row, "position", run.level).partition(", ")
        found = (
            f"{measure} settles at about {', '.join(filter(None, (f'{value} {unit}', interval)))}"
        )
    else:
        found = f"the {_runs(run, row)} show no value at which {measure} settles"
    strength = in_units(row, "strength", run.level)
    return f"For {run.cell_label(row)}, {found}; the strength of the pull was {strength}."


def settling(run: ChainRun, *experiments: str, most: int = IN_PROSE) -> Iterator[str]:
    """A paragraph for each measure, on its attractor. Nothing if there are too many to tell."""
    found = run.rows("attractors", method="instrument", status="ok")
    found = [it for it in found if it["experiment"] in (experiments or run.chains)]
    for (name, _), rows in grouped(found, "experiment", "measure").items():
        where = f" in {run.label(name)}" * (len(run.chains) > 1 and not experiments)
        said = " ".join(_attractor(run, row) for row in rows)
        if len(found) <= most:
            runs = _runs(run, rows[0])
            yield f"We looked for an attractor{where}: a value toward which {runs} move. {said}"


def results(run: ChainRun, experiment: str) -> Iterator[str]:
    yield from settling(run, experiment)
    compared = [it for it in run.rows("people", experiment=experiment) if it["p"] is not None]
    if 0 < len(compared) <= IN_PROSE:
        yield "We set the models beside people, who had a different task. " + " ".join(
            f"In {outcome_name(run, row)}, {run.cell_label(row)} minus "
            f"{run.relabelled(row['people'])} was "
            f"{w.on_scale(own, sign='')}{' percentage points' * (row['part'] != 'measure')}, "
            f"{run.level} CI {w.bracketed(own)}, adjusted {w.p_equals(row['p_holm'])}"
            f" ({answer(row).lower()})."
            for row in compared
            for own in [row | {"scale": "raw" if row["part"] == "measure" else "proportion"}]
        )
