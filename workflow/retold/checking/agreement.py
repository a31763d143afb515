"""How often people read replies as retold did, and what the disagreements could explain."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import pandas as pd

from retold.checking.folder import Folder, open_folder
from retold.checking.lapsed import LAPSED
from retold.checking.records import ADJUDICATED, CORRECTED, NO_ANSWER, Cell, Mark
from retold.checking.replies import (
    ANSWERED,
    CLOSED,
    CODE,
    INVALID,
    USABLE,
    Reply,
    asked_of,
    beyond_the_rules,
    checked_replies,
    is_set_aside,
    replies_in,
)
from retold.checking.samples import returned_samples, standing_marks
from retold.collecting.rows import SET_ASIDE
from retold.tables.columns import CELL, TableRow

WOULD_SETTLE = (
    "Ask for answers in a plainer form, or narrow the interval with more data. If few replies "
    "were checked, check more with `retold sheets export --replies 100`."
)


def check_tables(
    directory: Path,
    responses: pd.DataFrame,
    with_texts: Callable[[pd.DataFrame], pd.DataFrame],
    recorded: Mapping[tuple[int, int], Mapping[str, str]] = {},
) -> Iterator[tuple[str, pd.DataFrame]]:
    """`reply_checks` and `reply_agreement`, and `exclusions` for checks whose reply has changed.

    `recorded` has what people read elsewhere, by the reply's batch and place, and then by name.
    A study in which nobody checked a reply gets nothing.
    """
    folder = open_folder(directory)
    if not ((coders := folder.marks(ANSWERED.name)) or recorded):
        return
    replies = checked_replies(folder, responses, with_texts)
    standing = standing_marks(folder, ANSWERED.name, coders)
    rows, lapsed = [], Counter[tuple[str, ...]]()
    how_drawn = _how_drawn(folder, replies)
    if recorded:
        known = responses[responses.set_index(["batch", "place"]).index.isin(list(recorded))]
        for cell, reply in replies_in(with_texts(known)).items():
            people = recorded[reply.row["batch"], reply.row["place"]]
            for at, (coder, label) in enumerate(people.items()):
                who = {"coder": coder, "stands": not at and cell not in standing, "sample": 0}
                rows.append(reply.row | _compared(reply, Mark(label != NO_ANSWER, label)) | who)
    for coder, marks in sorted(coders.items()):
        for cell, mark in sorted(marks.items()):
            if mark.present is None:
                continue
            if cell in replies:
                who = {"coder": coder, "stands": standing[cell][0] == coder}
                who |= how_drawn.get(cell, {})
                rows.append(replies[cell].row | _compared(replies[cell], mark) | who)
            else:
                reason = f"the reply {LAPSED} {coder} checked it"
                lapsed[*cell.output.stratum[: len(CELL)], "code", reason] += 1
    if rows:
        checks = pd.DataFrame(rows)
        yield "reply_checks", checks
        yield "reply_agreement", pd.DataFrame(_agreement(checks, responses))
    if lapsed:
        counts = [(*place, count) for place, count in lapsed.items()]
        yield "exclusions", pd.DataFrame(counts, columns=[*CELL, "unit", "reason", "count"])


def _how_drawn(folder: Folder, replies: Mapping[Cell, Reply]) -> dict[Cell, TableRow]:
    """The first sample in which each reply was read."""
    found: dict[Cell, TableRow] = {}
    for number, sample in enumerate(returned_samples(folder, ANSWERED.name), 1):
        done, undecided_only = sample.answered, INVALID in sample.key.sampling
        for cell, item in sample.drawn():
            if item.position in done and cell in replies and cell not in found:
                as_invalid = undecided_only and replies[cell].asked == CLOSED
                found[cell] = {"sample": number} | ({"asked": INVALID} if as_invalid else {})
    return found


def _compared(reply: Reply, mark: Mark) -> TableRow:
    row, closed = reply.row, reply.options
    read = (row["answer"] if closed else USABLE) if row["valid"] else None
    person = (mark.choice if closed else USABLE) if mark.present else None
    same = read == person
    if closed and not closed.labels and read and person:
        same = float(read) == float(person)
    # It was in use when it was drawn. To set aside what a check found mends no other reply.
    set_aside = (row["problem"] or "").startswith(SET_ASIDE)
    return {
        "asked": reply.asked,
        "retold": "(set aside)" if set_aside else read,
        "person": person,
        "agrees": same and not set_aside,
        "note": mark.note or None,
    }


def _agreement(checks: pd.DataFrame, responses: pd.DataFrame) -> Iterator[TableRow]:
    """For each experiment's kinds of reply: all models, and then each of several."""
    frame = responses[~is_set_aside(responses)]
    options = frame["options"].astype(object).fillna("")
    kinds = options.map({it: asked_of(it) for it in options.unique()})
    for (experiment, asked), own in checks.groupby(["experiment", "asked"], observed=True):
        alike = (kinds == CLOSED) & beyond_the_rules(frame) if asked == INVALID else kinds == asked
        alike &= frame["experiment"] == experiment
        models = frame.loc[alike, "model"].astype("str").value_counts()
        about = {"experiment": experiment, "asked": asked}
        if len(models) > 1:
            yield about | {"replies": models.sum()} | _counts(own)
        for model, rows in own.groupby("model", observed=True):
            yield about | {"model": model, "replies": models.get(model, 0)} | _counts(rows)


def _counts(checks: pd.DataFrame) -> TableRow:
    counted = checks[checks["stands"]]
    wrong = counted[~counted["agrees"]]
    people = checks[checks["coder"] != ADJUDICATED]
    by_reply = people.groupby([*CELL, "unit", "turn"], observed=True)["person"]
    twice = by_reply.size() > 1
    return {
        "checked": len(counted),
        "agreement": 1 - len(wrong) / len(counted),
        "ci_low": 1 - greatest_share(len(wrong), len(counted), 0.975),
        "ci_high": greatest_share(len(counted) - len(wrong), len(counted), 0.975),
        "kappa": _kappa(counted) if counted["asked"].iloc[0] == CODE else None,
        "different": (wrong["retold"].notna() & wrong["person"].notna()).sum(),
        "only_person": wrong["retold"].isna().sum(),
        "only_retold": wrong["person"].isna().sum(),
        "checked_twice": twice.sum(),
        "people_agreed": (twice & (by_reply.nunique(dropna=False) == 1)).sum(),
        "simulated": counted["simulated"].any(),
    }


def _kappa(checks: pd.DataFrame) -> float | None:
    """Cohen's. It is not defined if both gave one code throughout."""
    ours, theirs = (checks[it].fillna("").value_counts(True) for it in ("retold", "person"))
    chance = float((ours * theirs).sum())
    return (float(checks["agrees"].mean()) - chance) / (1 - chance) if chance < 1 else None


def greatest_share(seen: int, among: int, confidence: float) -> float:
    """Clopper and Pearson's upper limit. For 1 among 100, at 95% confidence, it is 4.7%."""
    # Only a study with checks should wait for SciPy to load.
    from scipy.special import betaincinv

    return float(betaincinv(seen + 1, among - seen, confidence)) if seen < among else 1.0


def with_doubts(effects: pd.DataFrame, checks: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """Adds a caution to each effect that the misreadings which people found could explain.

    If a share d of the replies is misread, all in the effect's favour, a difference between two
    sides can be off by 2d. A significant effect is doubted if its interval comes that near to
    zero, and an equivalence if it comes that near to the smallest effect that would matter.
    An effect that the sample has corrected needs no such doubt.
    """
    if checks.empty or effects.empty:
        return effects
    counted = checks[checks["stands"] & (checks["asked"] != INVALID)]
    rows = [{str(name): it for name, it in row.items()} for row in effects.to_dict("records")]
    tests = [tuple(row[name] for name in (*CELL, "contrast")) for row in rows]
    causes = ["" if row["scale"] == "logit" else _doubt(row, counted, alpha) for row in rows]
    # Log odds have no such bound, so they follow the same test's proportions.
    of_test = dict(reversed([it for it in zip(tests, causes, strict=True) if it[1]]))
    causes = [
        of_test.get(test, "") if row["scale"] == "logit" else cause
        for row, test, cause in zip(rows, tests, causes, strict=True)
    ]
    steps = [WOULD_SETTLE if cause else "" for cause in causes]
    return effects.assign(
        caution=(effects["caution"].fillna("") + " " + causes).str.strip(),
        would_settle=(effects["would_settle"].fillna("") + " " + steps).str.strip(),
    )


def _doubt(effect: TableRow, checks: pd.DataFrame, alpha: float) -> str:
    """Blank unless the disagreements on the effect's own model, or else experiment, explain it."""
    own = checks[checks["experiment"] == effect["experiment"]]
    for column, values in (("model", [effect["model"]]), ("asked", [CLOSED, CODE])):
        own = narrower if len(narrower := own[own[column].isin(values)]) else own
    wrong = own[~own["agrees"]]
    if wrong.empty or pd.isna(effect["p"]) or effect.get("coder") == CORRECTED:
        return ""
    share = greatest_share(len(wrong), len(own), 0.95)
    # One condition may have most of them.
    if len(in_cell := own[own["condition"] == effect["condition"]]):
        share = max(share, 1 - float(in_cell["agrees"].mean()))
    shift = 2 * share * _size(effect, wrong, own)
    ends = pd.Series([effect["ci_low"], effect["ci_high"]], dtype=float).fillna(effect["estimate"])
    explained = effect["p"] <= alpha and max(ends[0], -ends[1]) <= shift
    smallest = effect["smallest_effect"]
    if not (explained or (pd.notna(smallest) and 0 < smallest - ends.abs().max() <= shift)):
        return ""
    far = f"by up to {shift:.2g}"
    if effect["scale"] == "proportion":
        far = f"by up to {100 * shift:.0f} percentage points" if shift < 1 else "anywhere"
    return (
        f"People read {len(wrong)} of {len(own)} sampled replies otherwise than retold did. "
        f"Such misreadings could move this effect {far}."
    )


def _size(effect: TableRow, wrong: pd.DataFrame, checks: pd.DataFrame) -> float:
    """How far one misreading moves a reply's value, on the effect's scale."""
    if effect["scale"] == "proportion":
        return 1.0
    numbers = checks[["retold", "person"]].apply(pd.to_numeric, errors="coerce").astype(float)
    if not (spread := numbers.max().max() - numbers.min().min()) > 0:
        # A reply that should not have counted may have none of what is measured.
        levels = [effect["estimate"], effect["focal_mean"], effect["reference_mean"]]
        return float(pd.Series(levels, dtype=float).abs().max())
    # Where only one of them read a number, the other's could have been any that was seen.
    gaps = (numbers["retold"] - numbers["person"]).abs()
    return float(gaps[wrong.index].fillna(spread).mean())
