"""The codes of every coder in one table, and their counts by tag."""

from collections.abc import Iterator, Sequence

import msgspec
import pandas as pd

from retold.errors import Problem, RetoldError
from retold.kinds.chain.recorded_reading import AFTER_REFUSAL, REFUSED
from retold.kinds.chain.steps import output_of
from retold.kinds.chain.tables.design import MATCHING
from retold.study.records import AMBIGUOUS, RESOLUTION_TAGS, Study
from retold.tables.catalogue import OBSERVED
from retold.tables.columns import AGENT_OUTPUT, CELL, OUTPUT
from retold.tables.files import joined, typed
from retold.tables.gathered import Gathered, few_at_a_time

PLACE = ["story", "chain", "step", "agent"]


def selection_codes(gathered: Gathered, responses: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for chosen in few_at_a_time(responses[responses["role"] == "selection"]):
        rows = [
            (*output_of(r).values(), p.id, p.id in r.details["selected"])
            for r in gathered.replies(chosen)
            if "selected" in r.details
            for p in gathered.study.stories[str(r.place["story"])].propositions
        ]
        columns = [*AGENT_OUTPUT, "proposition", "present"]
        yield pd.DataFrame(rows, columns=columns).assign(coder=MATCHING)


def recorded_rows(study: Study, responses: pd.DataFrame, kind: str) -> list[pd.DataFrame]:
    """Each recorded coder's `codes` or `counts`, joined to the outputs that they describe."""
    parts = []
    for name, coder in study.recorded_coders.items():
        if not (rows := getattr(coder, kind)):
            continue
        outputs = responses.loc[responses["model"] == coder.model, [*AGENT_OUTPUT, "problem"]]
        given = pd.DataFrame(msgspec.to_builtins(rows))
        given["agent"] = pd.array([getattr(it, "agent", None) for it in rows], dtype="Int64")
        outputs = outputs.astype({"story": "str", "agent": "Int64"})
        joined = given.merge(outputs, how="left", on=PLACE)
        if joined["experiment"].isna().any():
            story, chain, step, agent = joined.loc[joined["experiment"].isna(), PLACE].iloc[0]
            where = f"chain {chain}, step {step}" + ("" if pd.isna(agent) else f", agent {agent}")
            cause = f"'{name}' coded {story}, {where}, which has no transcript."
            raise RetoldError(Problem(cause, f"Check recorded_coders.{name} and its table."))
        # A refusal kept nothing, but it is no retelling. Codes of a blank transcript stand.
        joined = joined[~joined["problem"].isin([REFUSED, AFTER_REFUSAL])]
        parts.append(joined.assign(coder=name, inclusion_probability=1.0))
    return parts


def codes_table(
    rows: pd.DataFrame, propositions: pd.DataFrame, conditions: pd.DataFrame
) -> pd.DataFrame:
    columns = OBSERVED["codes"]
    codes = typed(rows, columns)
    ambiguous = _matches(
        codes, _tagged(propositions).query("tag == @AMBIGUOUS"), ["story", "proposition"]
    )
    states = codes["resolution"].cat.set_categories(["absent", *sorted(RESOLUTION_TAGS.values())])
    absent = ~codes["present"].fillna(True)
    codes["resolution"] = states.mask(absent, "absent").where(ambiguous & codes["present"].notna())
    codes["simulated"] = _is_simulated(codes, conditions)
    order = ["coder", *AGENT_OUTPUT]
    return typed(codes, columns).sort_values(order, kind="stable", ignore_index=True)


def retention_table(
    codes: pd.DataFrame, propositions: pd.DataFrame, conditions: pd.DataFrame
) -> pd.DataFrame:
    by, parts = [*OUTPUT, "coder"], [pd.DataFrame()]
    for tag, tagged in _tagged(propositions).groupby("tag"):
        rows = codes.loc[
            _matches(codes, tagged, ["story", "proposition"]), [*by, "present", "resolution"]
        ]
        outcomes = {str(tag): rows["present"]}
        if tag == AMBIGUOUS:
            unknown = rows["resolution"].isna()
            outcomes |= {
                name: (rows["resolution"] == state).astype("boolean").mask(unknown)
                for name, state in RESOLUTION_TAGS.items()
            }
        for name, kept in outcomes.items():
            sums = rows.assign(kept=kept).groupby(by)["kept"].agg(count="sum", total="count")
            parts.append(sums.query("total > 0").reset_index().assign(tag=name))
    return as_retention(parts, conditions)


def as_retention(counts: Sequence[pd.DataFrame], conditions: pd.DataFrame) -> pd.DataFrame:
    columns = OBSERVED["retention"]
    table = joined(typed(part, columns) for part in counts)
    table["proportion"] = table["count"] / table["total"]
    table["simulated"] = _is_simulated(table, conditions)
    return typed(table, columns).sort_values(["coder", *OUTPUT, "tag"], ignore_index=True)


def _tagged(propositions: pd.DataFrame) -> pd.DataFrame:
    tagged = propositions.assign(tag=propositions["tags"].str.split("|")).explode("tag")
    return tagged.loc[tagged["tag"] != "", ["story", "proposition", "tag"]]


def _is_simulated(rows: pd.DataFrame, conditions: pd.DataFrame) -> "pd.Series[bool]":
    return _matches(rows, conditions[conditions["simulated"]], list(CELL))


def _matches(rows: pd.DataFrame, wanted: pd.DataFrame, on: list[str]) -> "pd.Series[bool]":
    """A semi-join that works on category codes, so millions of rows never become strings."""
    found = pd.MultiIndex.from_frame(rows[on]).isin(pd.MultiIndex.from_frame(wanted[on]))
    return pd.Series(found, index=rows.index)
