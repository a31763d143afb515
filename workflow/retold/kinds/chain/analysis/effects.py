"""Every method's row for each contrast, cell and coder of a chain or selection experiment."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from retold.kinds.chain.analysis.cautions import qualified
from retold.kinds.chain.analysis.cells import CodedExperiment
from retold.kinds.chain.analysis.evidence import CORRECTED, Evidence
from retold.kinds.chain.analysis.methods import FURTHER, estimate
from retold.kinds.chain.analysis.proportions import counts_for, panel_rows, side_proportions
from retold.statistics import effects
from retold.statistics.estimate import skipped
from retold.statistics.frames import stacked
from retold.statistics.plan import AnalysisPlan
from retold.tables.columns import TableRow

# These have a row even where they were not asked for.
ALWAYS_LISTED = ("paper", "chains", "propositions", "glmm")


def chain_effects(experiment: CodedExperiment, plan: AnalysisPlan) -> Iterator[TableRow]:
    for name, sides in experiment.sides.items():
        for cell in experiment.cells:
            evidence = Evidence(name, sides, cell, plan)
            for coder in cell.coders or [evidence.primary[0]]:
                for method in methods_for(evidence, coder):
                    yield effect_row(evidence, coder, method)


def methods_for(evidence: Evidence, coder: str) -> list[str]:
    plan = evidence.plan
    corrected = [CORRECTED] if coder == plan.automatic_coder and evidence.correction else []
    return [*ALWAYS_LISTED, *(it for it in FURTHER if it in plan.analysis.methods), *corrected]


def effect_row(evidence: Evidence, coder: str, method: str) -> TableRow:
    analysis, scope, by_unit = evidence.plan.analysis, None, None
    result = skipped("This method is not in analysis.methods.")
    if method in (*analysis.methods, CORRECTED):
        result = estimate(evidence, coder, method)
    if method == CORRECTED:
        # One corrected code can lie far outside 0 to 1, so their spread describes nothing.
        focal, reference = np.clip([result.focal_mean, result.reference_mean], 0, 1)
        result = replace(result, focal_mean=focal, reference_mean=reference)
        result = replace(result, focal_sd=np.nan, reference_sd=np.nan)
    if (coder, method) == evidence.primary:
        result, scope, by_unit = qualified(evidence, result)
    return effects.effect_row(
        evidence.cell.cell,
        evidence.name,
        result,
        method=method,
        coder=coder,
        simulated=evidence.cell.simulated,
        scale="logit" if method == "glmm" else "proportion",
        engine=analysis.engine if method in ("paper", "glmm") else "scipy",
        provisional=evidence.provisional(coder, method),
        scope=scope,
        by_unit=by_unit,
    )


def descriptions(experiment: CodedExperiment, table: str) -> Iterator[pd.DataFrame]:
    """Parts of `proportions` or `panels`. A sample is left out: it would pass for the whole."""
    describe = {"proportions": side_proportions, "panels": panel_rows}[table]
    for name, sides in experiment.sides.items():
        sources, parts = [], []
        for cell in experiment.cells:
            for coder in sorted(cell.retention.keys() - cell.samples.keys()):
                if (counts := counts_for(sides, cell, coder)) is not None and len(counts):
                    named = {"contrast": name, "coder": coder, "simulated": cell.simulated}
                    sources.append(cell.cell._asdict() | named)
                    parts.append(counts)
        if parts:
            # All at once: for one small cell, pandas takes far longer to start than to sum.
            source = np.repeat(np.arange(len(parts), dtype="int32"), list(map(len, parts)))
            rows = describe(stacked(parts).assign(source=source), sides.contrast, "source")
            if len(rows):
                rows = rows.sort_values("source", kind="stable")
                yield rows.join(pd.DataFrame(sources), on="source").drop(columns="source")
