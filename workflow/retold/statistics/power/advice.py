"""What a table of simulated power means for the design, in words."""

import pandas as pd

from retold.statistics.frames import split
from retold.statistics.power.scenario import AS_DESIGNED
from retold.statistics.power.statement import time_for

ENOUGH = 0.8
# Smaller gains in power are not worth the work.
WORTHWHILE = 0.1


def advise(power: pd.DataFrame) -> str:
    paragraphs = [paragraph(rows) for _, rows in split(power, "experiment", "contrast")]
    heading = "Simulated power. These figures come from made-up data, and no model was called."
    if needed := max(decisions_by_experiment(power).values(), default=0):
        paragraphs.append(
            f"People's time: the study needs {needed:,} decisions to check the automatic coder, "
            f"which take {time_for(needed)}. Unless `analysis.decisions` gives a plan of its own, "
            "`retold lock` holds you to this number."
        )
    return "\n\n".join([heading, *paragraphs]) + "\n"


def decisions_by_experiment(power: pd.DataFrame) -> dict[str, int]:
    """The decisions in the whole study that its most demanding contrast needs."""
    if "decisions_needed" not in power:
        return {}
    needed = power.dropna(subset="decisions_needed").groupby("experiment", observed=True)
    return {str(name): int(own.max()) for name, own in needed["decisions_needed"]}


def paragraph(rows: pd.DataFrame) -> str:
    now = rows[rows["raised"] == AS_DESIGNED].iloc[0]
    larger = rows[rows["raised"] != AS_DESIGNED]
    lines = as_designed(now)
    for _, own in split(larger, "raised"):
        sizes = (f"{size(row)}: {row['power_holm']:.0%}" for _, row in own.iterrows())
        lines.append(f"With {'; '.join(sizes)}.")
    return f"{now['experiment']}, " + "\n  ".join([*lines, *recommendation(now, larger)])


def statements(power: pd.DataFrame) -> dict[str, list[str]]:
    """For the preregistration, by experiment."""
    return {
        name: [" ".join(as_designed(row)) for _, row in own.iterrows()]
        for (name,), own in split(power[power["raised"] == AS_DESIGNED], "experiment")
    }


def as_designed(now: pd.Series) -> list[str]:
    holm = f", after Holm's adjustment for {now['tests']} tests" * int(now["tests"] > 1)
    decisions, checked = now.get("decisions", pd.NA), []
    if pd.notna(decisions):
        checked = [f"People check the coder with {decisions:,} decisions ({time_for(decisions)})."]
    return [
        f"{now['contrast']}: a true effect of {now['effect']:.2f} is found "
        f"{now['power_holm']:.0%} of the time.",
        f"That is by the {now['method']} test{holm}, in {now['runs']:,} runs "
        f"(95% interval {now['power_holm_low']:.0%} to {now['power_holm_high']:.0%}).",
        *checked,
        now["assumptions"],
    ]


def size(row: pd.Series) -> str:
    words = said(row, "remedy") or f"{row[row['raised']]:,} {row['raised']}"
    decisions = row.get("decisions")
    return f"{words} [{decisions:,} decisions]" if pd.notna(decisions) else words


def said(row: pd.Series, column: str) -> str:
    return row[column] if isinstance(row[column], str) else ""


def recommendation(now: pd.Series, larger: pd.DataFrame) -> list[str]:
    if now["effect"] == 0:
        return ["With no true effect, these are false-positive rates."]
    if now["power_holm"] >= ENOUGH:
        return ["The design is large enough for this effect."]
    if larger.empty:
        return ["The design is too large to simulate larger ones."]
    gains = larger.groupby("raised", observed=True)["power_holm"].max() - now["power_holm"]
    if gains.max() < WORTHWHILE:
        return ["None of these helps much: an effect this small is out of reach."]
    ranked = larger.sort_values("power_holm", ascending=False, kind="stable")
    enough = ranked[ranked["power_holm"] >= ENOUGH].sort_values("times", kind="stable")
    best = (enough if len(enough) else ranked).iloc[0]
    words = f"Plan for {size(best)}: power is then {best['power_holm']:.0%}"
    words += "." if len(enough) else f", still short of {ENOUGH:.0%}."
    futile = [str(it) for it in gains.index[gains < WORTHWHILE] if it in larger.columns]
    if futile:
        words += f" More {' or '.join(futile)} would add little."
    helpful = ranked[ranked["raised"].isin(gains.index[gains >= WORTHWHILE])]
    steps = (said(row, "how") for row in (best, *(row for _, row in helpful.iterrows())))
    return [words, *filter(None, dict.fromkeys(steps))]
