"""What a table of simulated power means for the design, in words."""

import pandas as pd

from retold.power.scenario import AS_DESIGNED
from retold.statistics.frames import split

ENOUGH = 0.8
# Smaller gains in power are not worth the work.
WORTHWHILE = 0.1


def advise(power: pd.DataFrame) -> str:
    paragraphs = [paragraph(rows) for _, rows in split(power, "experiment", "contrast")]
    heading = "Simulated power. These figures come from made-up data, and no model was called."
    return "\n\n".join([heading, *paragraphs]) + "\n"


def paragraph(rows: pd.DataFrame) -> str:
    now = rows[rows["raised"] == AS_DESIGNED].iloc[0]
    larger = rows[rows["raised"] != AS_DESIGNED]
    lines = [
        f"{now['experiment']}, {now['contrast']}: a true effect of {now['effect']:.2f} is found "
        f"{now['power']:.0%} of the time.",
        f"That is by the {now['method']} test, in {now['runs']:,} runs "
        f"(95% interval {now['power_low']:.0%} to {now['power_high']:.0%}).",
        now["assumptions"],
    ]
    if now["tests"] > 1:
        lines.append(
            f"Adjusted for {now['tests']} tests, that can fall to {now['power_holm']:.0%}."
        )
    for _, own in split(larger, "raised"):
        lines.append(
            "With "
            + "; ".join(f"{size(row)}: {row['power']:.0%}" for _, row in own.iterrows())
            + "."
        )
    return "\n  ".join([*lines, recommendation(now, larger)])


def size(row: pd.Series) -> str:
    if row["raised"] == "versions":
        return "a counterbalanced second version"
    return f"{row[row['raised']]:,} {row['raised']}"


def recommendation(now: pd.Series, larger: pd.DataFrame) -> str:
    if now["effect"] == 0:
        return "With no true effect, these are false-positive rates."
    if now["power"] >= ENOUGH:
        return "The design is large enough for this effect."
    if larger.empty:
        return "The design is too large to simulate larger ones."
    gains = larger.groupby("raised", observed=True)["power"].max() - now["power"]
    if gains.max() < WORTHWHILE:
        return "None of these helps much: an effect this small is out of reach."
    enough = larger[larger["power"] >= ENOUGH].sort_values(
        ["times", "power"], ascending=[True, False]
    )
    best = enough.iloc[0] if len(enough) else larger.sort_values("power").iloc[-1]
    action = (
        "Counterbalance the story"
        if best["raised"] == "versions"
        else f"Raise the {best['raised']}"
    )
    words = f"{action}: with {size(best)}, power is {best['power']:.0%}"
    words += "." if len(enough) else f", still short of {ENOUGH:.0%}."
    if best["raised"] != "versions" and gains.get("versions", 0) >= WORTHWHILE:
        words += " Counterbalancing helps too, and needs no new events."
    futile = [str(raised) for raised in gains.index[gains < WORTHWHILE]]
    return f"{words} More {' or '.join(futile)} would add little." if futile else words
