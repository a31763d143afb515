"""What chains observed: every coder's codes, their counts by tag, and the measures."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pandas as pd

from retold.checking.folder import sheet_files
from retold.checking.lapsed import lapsed_warnings
from retold.core.files import read_json
from retold.errors import Problem, RetoldError
from retold.kinds.chain.coding.records import CodedBatch
from retold.kinds.chain.columns import OBSERVED
from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.measures.records import Measured
from retold.kinds.chain.network.tables import agent_rows
from retold.kinds.chain.people import with_counted_outputs
from retold.kinds.chain.sheets.additions import read_checks
from retold.kinds.chain.sheets.codes import read_sheet_codes
from retold.kinds.chain.sheets.decisions import read_decisions
from retold.kinds.chain.sheets.outputs import lapsed_codes
from retold.kinds.chain.tables.codes import (
    as_retention,
    codes_table,
    recorded_rows,
    retention_table,
    selection_codes,
)
from retold.kinds.chain.tables.design import MATCHING, coders_table, propositions_table
from retold.kinds.chain.tables.exclusions import missing_rows, uncoded_rows
from retold.kinds.chain.tables.measures import measure_tables
from retold.kinds.chain.traits import covariate_rows
from retold.statistics.frames import split
from retold.tables.columns import AGENT_OUTPUT
from retold.tables.files import joined, typed
from retold.tables.gathered import Gathered, TablePart, few_at_a_time


def observe(experiments: Mapping[str, ChainExperiment], gathered: Gathered) -> Iterator[TablePart]:
    study, conditions = gathered.study, gathered.conditions
    responses = gathered.responses[gathered.responses["experiment"].isin(experiments)]
    propositions = propositions_table(study, experiments)
    # People's codes are tied to the texts that they read.
    read = gathered.with_texts(responses if sheet_files(Path()) else responses.head(0))
    sheets = read_sheet_codes(Path(), read, propositions)
    if taken := set(sheets["coder"]) & {*study.recorded_coders, study.coder.kind, MATCHING}:
        cause = f"Sheets were imported under the name '{min(taken)}', which another coder has."
        raise RetoldError(Problem(cause, "Rename that coder in the config."))
    sources: dict[str, Iterable[pd.DataFrame]] = {
        study.coder.kind: automatic_codes(gathered, responses),
        MATCHING: selection_codes(gathered, responses),
    }
    for table in (*recorded_rows(study, responses, "codes"), sheets):
        sources |= {coder: [rows] for (coder,), rows in split(table, "coder")}
    counted = recorded_rows(study, with_counted_outputs(study, experiments, responses), "counts")
    counts = {coder: rows for table in counted for (coder,), rows in split(table, "coder")}
    coders = set(counts)
    for coder in sorted(sources | counts):
        for rows in sources.get(coder, ()):
            codes = codes_table(rows, propositions, conditions)
            coders.update(codes["coder"].unique())
            yield "codes", codes
            yield "retention", retention_table(codes, propositions, conditions)
            yield "exclusions", uncoded_rows(codes)
        if coder in counts:
            yield "retention", as_retention([counts[coder]], conditions)
    lapsed = lapsed_codes(Path(), read, propositions)
    for warning in lapsed_warnings(lapsed):
        print(f"warning: {warning}")
    measured = [read_json(path, Measured) for path in gathered.results.get("measure", ())]
    yield from {
        "propositions": propositions,
        "covariates": pd.DataFrame(covariate_rows(study, experiments)),
        "agents": pd.DataFrame(agent_rows(experiments)),
        "coders": coders_table(study, coders),
        "decisions": read_decisions(Path(), read, propositions),
        "addition_checks": read_checks(Path()),
        **measure_tables(measured, conditions),
        "exclusions": pd.concat([missing_rows(experiments, responses), lapsed]),
    }.items()


def automatic_codes(gathered: Gathered, responses: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """What the coding jobs wrote, for a few of these replies at a time."""
    paths = {
        gathered.batch_names.index(it.stem): it for it in gathered.results.get("code_batch", ())
    }
    for rows in few_at_a_time(responses[responses["batch"].isin(paths)]):
        codes = joined(_read_codes(paths[number], rows) for number in rows["batch"].unique())
        yield codes.assign(coder=gathered.study.coder.kind)


def _read_codes(path: Path, wanted: pd.DataFrame) -> pd.DataFrame:
    coded = read_json(path, CodedBatch)
    outputs = typed(pd.DataFrame(coded.outputs), AGENT_OUTPUT)
    kept = pd.MultiIndex.from_frame(outputs).isin(
        pd.MultiIndex.from_frame(wanted[list(AGENT_OUTPUT)])
    )
    places = outputs.loc[outputs.index.repeat(coded.counts)].reset_index(drop=True)
    codes = places.join(pd.DataFrame(coded.codes))
    return typed(codes[kept.repeat(coded.counts)], OBSERVED["codes"])
