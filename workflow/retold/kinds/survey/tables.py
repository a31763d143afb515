"""What a survey observed: a row for each value that was asked for, and its scales' scores."""

from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

import numpy as np
import pandas as pd

from retold.collecting.rows import Response
from retold.kinds.survey.codebook.correction import weights
from retold.kinds.survey.codebook.tables import Readers, code_counts
from retold.kinds.survey.columns import OBSERVED
from retold.kinds.survey.design import VERSION, SurveyExperiment, temperature_of
from retold.kinds.survey.scales import scale_tables
from retold.kinds.survey.sheets import key_range
from retold.study.seeds import shares_one_seed
from retold.tables.columns import CELL, Column, TableRow
from retold.tables.files import joined, typed
from retold.tables.gathered import Gathered, TablePart

FROM_RESPONSE = (*CELL, "problem", "decoding", "text", "key", "participant", "p_outside")
NOT_ASKED = "not asked, since an earlier reply was "


def observe(experiments: Mapping[str, SurveyExperiment], gathered: Gathered) -> Iterator[TablePart]:
    of_cell = pd.DataFrame(
        {
            **dict(zip(CELL, (name, cell.model, cell.name), strict=True)),
            "temperature": temperature_of(cell, gathered.study),
            "one_seed": shares_one_seed(gathered.study.models[cell.model]),
        }
        for name, design in experiments.items()
        for cell in design.conditions
    ).merge(gathered.conditions[[*CELL, "simulated"]].astype(dict.fromkeys(CELL, "str")))
    factors = (it for design in experiments.values() for it in design.factors)
    own = {it: Column("category", "") for it in factors if it not in OBSERVED["answers"]}
    columns = {**OBSERVED["answers"], **own}
    sheets = {name: _sheet(design) for name, design in experiments.items()}
    parts, readers = [typed(pd.DataFrame(), columns)], Readers(experiments, gathered.checks)
    for batch in gathered.batches:
        for name, design in experiments.items():
            if replies := [it for it in batch.responses if it.experiment == name]:
                rows = pd.DataFrame(_values(replies, design, readers))
                rows = rows.merge(of_cell, "left", list(CELL))
                parts.append(typed(_with_sheet(rows, sheets[name], design), columns))
    answers = joined(parts).sort_values([*CELL, "item", "version", "repeat"], kind="stable")
    answers["person_weight"] = weights(answers)
    yield "answers", answers
    if counts := list(code_counts(experiments, answers)):
        yield "code_counts", pd.DataFrame(counts)
    yield from scale_tables(answers, experiments)
    unasked = answers[answers["problem"].str.startswith(NOT_ASKED, na=False)]
    # A turn counts once, however many values it asks for.
    unasked = unasked.drop(columns="measure").drop_duplicates()
    if len(unasked):
        yield (
            "exclusions",
            unasked[list(CELL)].assign(
                unit="later step", reason=unasked["problem"].astype("str"), count=1
            ),
        )


def _values(
    replies: Sequence[Response], design: SurveyExperiment, readers: Readers
) -> Iterator[TableRow]:
    """A row for each value of each reply, and for those of the turns that a reply cut off."""
    turns, own = (
        [(name, [*it.measures]) for name, it in design.turns.items()],
        attrgetter(*FROM_RESPONSE),
    )
    for reply in replies:
        number = int(reply.place.get("turn", 1))
        turn, measures = turns[number - 1]
        row = dict(zip(FROM_RESPONSE, own(reply), strict=True), **reply.place) | reply.details
        row |= readers.columns(reply)
        read = row.pop("measures", None)
        for measure in [row["measure"]] if "measure" in row else measures:
            value = {"problem": None} | read[measure] if read else {}
            yield row | value | {"turn": turn, "measure": measure or None}
        if reply.status != "ok" and reply.key:
            kept = {it: row.get(it) for it in (*CELL, *reply.place, "participant", "order")}
            for turn, measures in turns[number:]:
                lost = kept | {"problem": NOT_ASKED + reply.status, "turn": turn}
                yield from (lost | {"measure": it or None} for it in measures)


def _sheet(design: SurveyExperiment) -> pd.DataFrame:
    """What the sheet says of each wording, by its item and its own name."""
    is_number = design.answer.main.form in ("rating", "number")
    return pd.DataFrame(
        {
            **{factor: it.level(factor) for factor in (VERSION, *design.factors)},
            "scale": it.scale or None,
            "_reversed": it.reversed,
            "_key": it.key or None,
            **dict(
                zip(
                    ("_low", "_high"),
                    key_range(it.key if it.key and is_number else "nan"),
                    strict=True,
                )
            ),
        }
        for it in design.wordings
    ).set_index(pd.MultiIndex.from_tuples((it.item, it.version) for it in design.wordings))


def _with_sheet(rows: pd.DataFrame, sheet: pd.DataFrame, design: SurveyExperiment) -> pd.DataFrame:
    """With each factor's level. The key and the scale count where a value answers the item."""
    rows = rows.reindex(columns=list(dict.fromkeys((*rows, "value", "number"))))
    own = sheet.reindex(pd.MultiIndex.from_frame(rows[["item", VERSION]])).set_index(rows.index)
    of_item = pd.Series(False, rows.index)
    for turn, kind in design.turns.items():
        if design.answers_item(turn, measure := next(iter(kind.measures))):
            of_item |= rows["turn"].eq(turn) & (rows["measure"].eq(measure) if measure else True)
    answer, number = design.answer.main, rows["number"].astype(float)
    right = number.between(own["_low"], own["_high"]) | rows["value"].eq(own["_key"])
    turned = np.where(own["_reversed"], answer.lowest + answer.highest - number, number)
    return rows.assign(
        **{name: own[name] for name in (VERSION, "scale", *design.factors)},
        valid=rows["problem"].isna(),
        correct=right.astype("boolean").where(
            of_item & own["_key"].notna() & rows["value"].notna()
        ),
        score=pd.Series(turned, rows.index).where(of_item),
    )
