"""Sets each registered result beside the exploratory one that a later change gave."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd
from msgspec.structs import replace

from retold import __version__
from retold.registration.records import (
    Departure,
    EarlierRelease,
    EarlierResult,
    RegisteredPlan,
    Registration,
)
from retold.tables.catalogue import ESTIMATED
from retold.tables.columns import TableRow
from retold.tables.files import typed

PLACE = ("experiment", "contrast", "model", "condition")
# If these agree, the change made no difference to the test.
OF_THE_TEST = ("coder", "method", "direction", "smallest_effect", "estimate", "se", "n", "p")
OTHER_SOFTWARE = "the software changed after data existed"
SECOND_OPINION = "another person's codes overturned a result that was known"
NO_RESULT = "The stored data cannot give the registered result."
NOT_REGISTERED = "It was not among the registered hypotheses."
CLAIMS = ("supported", "opposite")
Place = tuple[str, ...]


def with_registered(
    tables: Mapping[str, pd.DataFrame], recomputed: pd.DataFrame, plan: RegisteredPlan
) -> dict[str, pd.DataFrame]:
    """`effects` and `registered`, with what the lock and the journal add to them.

    `recomputed` holds the effects of the registered design, where the data could give them.
    """
    present = by_place(tables["effects"])
    planned = {place: deciding(rows) for place, rows in by_place(recomputed).items()}
    before_software = {it.place: it for it in plan.before_other_software}
    before_opinions = {it.place: it for it in plan.before_second_opinions}
    first_checked = {it.place: it for it in plan.first_checked}
    noted = {it.place: _as_row(it) for it in plan.earlier_results}
    registered = {place: rows[0] for place, rows in by_place(tables["registered"]).items()}
    for place in present | planned:
        rows, then = present.get(place, []), planned.get(place)
        now, departure, cause = deciding(rows), plan.departures.get(place[0]), ""
        if place in registered and not (departure and place[1] in departure.tests):
            continue
        if now and then and is_same_result(now, then):
            for row in rows:
                row["exploratory"] = then["exploratory"]
            now.update(then)
        elif departure and (then or place[1] in departure.tests):
            cause, then = " and ".join(departure.causes), then or noted.get(place)
        standing = planned.get(place, {}) if cause else now
        if overturned := _overturned(standing, place, before_software, before_opinions):
            cause, then = " and ".join(filter(None, (cause, overturned[0]))), overturned[1]
        if cause and then and not then["exploratory"]:
            set_beside(rows, then, cause, "registered")
            source = "journal" if then is not planned.get(place) else "stored replies"
            registered[place] = then | {"departure": cause, "source": source}
        elif cause:
            was_registered = "/".join(place) in plan.places
            _demote(rows, cause, NO_RESULT if was_registered else NOT_REGISTERED)
        elif (earlier := first_checked.get(place)) and _overturns(now, earlier):
            said = "More of people's codes came in after a result was known. That result was"
            _note(now, f"{said} {_quoted(_as_row(earlier))}.")
    if plan.earlier_release:
        _add_earlier_release(present, plan.earlier_release)
    return tables_of(present, list(registered.values()))


def as_found(registration: Registration, effects: pd.DataFrame) -> Registration:
    """Only the results tell whether a change made a difference, and so what became exploratory."""
    changed = effects.dropna(subset="departure")
    names = (f"{row.experiment}/{row.contrast}" for row in changed.itertuples())
    unforeseen = {
        str(name): Departure(tuple(rows["contrast"].unique()), tuple(rows["departure"].unique()))
        for name, rows in changed.groupby("experiment", observed=True)
    }
    confirming = set(effects["experiment"][~effects["exploratory"]])
    return replace(
        registration,
        made_exploratory=tuple(dict.fromkeys(names)),
        departures=unforeseen | registration.departures,
        tests_lost={name: it for name, it in registration.tests_lost.items() if name in confirming},
    )


def is_same_result(now: TableRow, then: TableRow) -> bool:
    return all(now[name] == then[name] for name in OF_THE_TEST)


def set_beside(rows: list[TableRow], then: TableRow, cause: str, called: str) -> None:
    """Makes a test exploratory, and quotes the result that stands, which is `called` so."""
    _demote(rows, cause, f"The {called} result is {_quoted(then)}.")


def by_place(effects: pd.DataFrame) -> dict[Place, list[TableRow]]:
    """Each test's rows, with None for a missing value."""
    places = defaultdict(list)
    for values in effects.astype(object).where(effects.notna(), None).to_numpy():
        row = dict(zip(effects.columns, values, strict=True))
        places[tuple(row[name] for name in PLACE)].append(row)
    return dict(places)


def deciding(rows: list[TableRow]) -> TableRow:
    return next((row for row in rows if row["primary"]), {})


def tables_of(
    present: Mapping[Place, list[TableRow]], registered: list[TableRow]
) -> dict[str, pd.DataFrame]:
    effects = [row for rows in present.values() for row in rows]
    simulated = {(row["experiment"], row["model"]): row["simulated"] for row in effects}
    for row in registered:
        if row.get("simulated") is None:
            row["simulated"] = simulated.get((row["experiment"], row["model"]))
    return {
        "effects": typed(pd.DataFrame(effects), ESTIMATED["effects"]),
        "registered": typed(pd.DataFrame(registered), ESTIMATED["registered"]),
    }


def _add_earlier_release(present: Mapping[Place, list[TableRow]], earlier: EarlierRelease) -> None:
    for result in earlier.results:
        deciding(present.get(result.place, [])).update(_earlier_columns(earlier.release, result))


def _earlier_columns(release: str, result: EarlierResult) -> TableRow:
    return {
        "earlier_release": release,
        "earlier_conclusion": result.conclusion,
        "earlier_estimate": float(result.estimate or "nan"),
        "earlier_p_holm": float(result.p_holm or "nan"),
    }


def _overturned(
    now: TableRow,
    place: Place,
    before_software: Mapping[Place, EarlierResult],
    before_opinions: Mapping[Place, EarlierResult],
) -> tuple[str, TableRow] | None:
    """Other software and second opinions cost nothing, until they change a conclusion."""
    if (earlier := before_opinions.get(place)) and _overturns(now, earlier):
        return SECOND_OPINION, _as_row(earlier)
    if not ((earlier := before_software.get(place)) and _overturns(now, earlier)):
        return None
    # A claim that today's methods withdraw must not come back as the registered result.
    if now["conclusion"] not in CLAIMS:
        return None
    # A result from before the journal may be older than people's first codes.
    alike = earlier.provisional or (now["coder"], now["method"]) == (earlier.coder, earlier.method)
    return (OTHER_SOFTWARE, _as_row(earlier)) if alike else None


def _overturns(now: TableRow, earlier: EarlierResult) -> bool:
    return bool(now) and not now["exploratory"] and now["conclusion"] != earlier.conclusion


def _verdict(row: TableRow, column: str = "conclusion") -> str:
    return f"“{row[column].replace('_', ' ')}”"


def _quoted(row: TableRow) -> str:
    verdict = _verdict(row)
    if row.get("earlier_release"):
        verdict = f"retold {row['earlier_release']}'s {_verdict(row, 'earlier_conclusion')}"
    if row["p_holm"] is None or row["estimate"] is None:
        return verdict
    size = f"{row['estimate']:.3g}"
    if row["scale"] == "proportion":
        size = f"{100 * row['estimate']:.1f} percentage points"
    p = "p < .001" if row["p_holm"] < 0.001 else f"p = {row['p_holm']:.3f}".replace(" 0.", " .")
    provisional = ", provisional" if row["provisional"] else ""
    return f"{verdict} ({size.replace('-', '−')}, adjusted {p}{provisional})"


def _as_row(result: EarlierResult) -> TableRow:
    """A noted result as a row. Another release's claim is never given as today's."""
    words = {name: getattr(result, name) for name in (*PLACE, "coder", "method", "conclusion")}
    numbers = {name: float(getattr(result, name)) for name in ("estimate", "p", "p_holm")}
    flags = {"primary": True, "exploratory": False, "provisional": not result.is_checked}
    if is_earlier := result.release not in ("", __version__):
        words |= _earlier_columns(result.release, result)
        words["caution"] = (
            f"retold {result.release} computed this result, and concluded {_verdict(words)}. "
            "It has not passed today's checks."
        )
    if result.conclusion in CLAIMS and (is_earlier or not result.is_checked):
        words["conclusion"] = "inconclusive" if result.is_checked else "unchecked"
    return words | numbers | flags | {"scale": result.scale}


def _demote(rows: list[TableRow], cause: str, beside: str) -> None:
    for row in rows:
        row["exploratory"] = True
    deciding(rows)["departure"] = cause
    _note(deciding(rows), f"This is exploratory, because {cause}. {beside}")


def _note(row: TableRow, text: str) -> None:
    row["note"] = f"{text} {row.get('note') or ''}".strip()
