"""Which of a design's tests could be significant at all, whatever the data.

The Snakefile imports this as it loads, so it imports no numerical library unless it has to.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from retold.study.experiment import stage_of
from retold.study.pools import CROSSED, pools_of
from retold.study.records import DEFAULT_CONDITION, Condition, Experiment, Model, Study
from retold.study.schema import Violation
from retold.study.seeds import shares_one_seed

# A p-value this small passes any adjustment, so it is not worked out exactly.
NEGLIGIBLE = 1e-6
# The factors whose levels are cells.
CELL_FACTORS = ("model", "prompt", "temperature", "persona")
COPIES = "At temperature 0, or with one seed for all calls, repeats are copies of one observation."


@dataclass(frozen=True)
class Units:
    """The independent units over which a contrast is tested, as a kind's `values.py` gives them."""

    # In the plural, such as "conversations".
    name: str
    # How many each cell has.
    count: int
    # What a unit's value is, such as "the share of rounds in which the agents agreed".
    meaning: str
    # The least and the greatest value.
    low: float = 0
    high: float = 1
    # How far one changed answer moves a value.
    step: float = 1
    # The mean value if there is no effect.
    against: float = 0
    # Whether all start from the same prompt, and so differ only by the luck of the draw.
    repeated: bool = True
    # Groups (see `Value`) whose units differ even where the cell's own model always replies alike.
    varied: tuple[str, ...] = ()
    # The groups that count, if not all do.
    groups: tuple[str, ...] = ()
    # To compare two sides in place of testing `against`: `model`, `prompt`, `persona`, or the
    # kind's word for its groups; and each side's levels.
    factor: str = ""
    focal: tuple[str, ...] = ()
    reference: tuple[str, ...] = ()
    # What `Value.baseline` is, if each unit is tested against its own.
    baseline: str = ""
    # What a value counts, such as "points", if it is no share.
    counts: str = ""
    # Whether a unit is expected to end wholly one way or the other, for simulating power.
    all_or_nothing: bool = False


class Value(NamedTuple):
    """One unit's value, where a bare number does not say enough."""

    mean: float | None
    # The least and the greatest that `mean - baseline` could be, given the replies that it lacks.
    least: float
    most: float
    # Its fixed group within the cell, such as a game's partner. Groups are weighed alike.
    group: str = ""
    baseline: float | None = 0
    # How many replies the mean is over.
    replies: int = 1


def cell_level(cell: Condition, factor: str) -> str:
    level = getattr(cell, factor)
    return f"{level:g}" if isinstance(level, float) else level or ""


def place_between(
    example: Condition, sides: Mapping[str, Sequence[Sequence[str]]], cells: Sequence[Condition]
) -> Condition:
    """Where a comparison of cells is listed, such as under the model "a vs b".

    `sides` has the levels on each side of each compared factor. The others are as in `example`.
    """
    levels = {it: cell_level(example, it) for it in CELL_FACTORS}
    levels |= {it: " vs ".join(map(" and ".join, own)) for it, own in sides.items()}
    name = ", ".join(
        levels[it] if it == "prompt" else f"{it} {levels[it]}"
        for it in CELL_FACTORS[1:]
        if levels[it] and len({cell_level(cell, it) for cell in cells if cell.prompt}) > 1
    )
    own = {it: levels[it] for it in ("model", "prompt", "persona")}
    return replace(example, name=name or DEFAULT_CONDITION, **own)


def cells_compared(design: Experiment, units: Units) -> dict[Condition, list[list[Condition]]]:
    """Each place that gets a result, with the cells on each side of its test.

    A comparison of cells holds the other factors fixed.
    """
    cells, factor = design.cells(), units.factor
    if factor not in CELL_FACTORS:
        return {cell: [[cell]] * (2 if factor else 1) for cell in cells}
    sides, fixed = (units.focal, units.reference), [it for it in CELL_FACTORS if it != factor]

    def alike(one: Condition, other: Condition) -> bool:
        # Recorded replies have no prompt, and are set beside every condition of another model.
        apart = factor == "model" and not (one.prompt and other.prompt)
        return apart or all(getattr(one, it) == getattr(other, it) for it in fixed)

    return {
        place_between(cell, {factor: sides}, cells): [
            [it for it in cells if cell_level(it, factor) in side and alike(cell, it)]
            for side in sides
        ]
        for cell in cells
        if cell_level(cell, factor) == units.focal[0]
    }


class PlannedTest(NamedTuple):
    """One contrast in one cell or pool, before any data exist."""

    contrast: str
    model: str
    # Its p-value on the most extreme data; 0 if that is negligible or unknown.
    least_p: float = 0
    # What limits it, such as "7 questions", and how to mend that.
    size: str = ""
    fix: str = ""
    # A reason other than its size that no test is possible.
    obstacle: str = ""


def units_of(design: Experiment, contrast: str) -> Units | None:
    """None for a kind that has an analysis of its own in place of `values.py`."""
    stage = stage_of(type(design), "values")
    return stage.units(design, contrast) if stage else None


def as_tested(design: Experiment, contrast: str) -> Experiment:
    """With the places in which this contrast gets a result, in place of its cells."""
    if contrast in design.tests() and (units := units_of(design, contrast)):
        return design.with_cells(tuple(cells_compared(design, units)))
    return design.as_tested(contrast)


def planned_tests(name: str, study: Study) -> list[PlannedTest]:
    """Every test that the experiment will make. A kind's `weaknesses.py` may list its own."""
    design = study.experiments[name]
    if own := getattr(stage_of(type(design), "weaknesses"), "planned_tests", None):
        return list(own(name, design, study))
    tests = []
    for contrast in design.tests():
        units = units_of(design, contrast)
        for cell, cells, sampled in places_of(name, study, contrast):
            test = PlannedTest(contrast, cell.model)
            # A recorded table has as many units as it has.
            if units and not study.models[cell.relay[0]].recorded:
                copies = units.repeated and gives_copies(cell, study)
                largest = max(units.high - units.against, units.against - units.low)
                df = (units.count - 1) * (2 if units.factor else 1)
                least_p = least_p_of_t(largest * units.count * cells / units.step, df)
                size, fix = f"{units.count} {units.name}", f"Add {units.name}."
                # With one observation in a cell, sampled wordings are the units.
                if not (sampled and (copies or units.count == 1)):
                    test = test._replace(least_p=least_p, size=size, fix=fix)
                if copies and not sampled:
                    test = test._replace(obstacle=COPIES, fix="Raise the temperature.")
            tests.append(test)
    return tests


def gives_copies(cell: Condition, study: Study) -> bool:
    """Whether the cell's models give the same reply whenever they are sent the same prompt."""

    def is_fixed(model: Model) -> bool:
        own = model.settings.get("temperature") if cell.temperature is None else cell.temperature
        return own == 0 or shares_one_seed(model)

    return all(is_fixed(study.models[name]) for name in cell.relay)


def places_of(name: str, study: Study, contrast: str) -> list[tuple[Condition, int, bool]]:
    """Where a contrast is tested: a cell, how many are pooled with it, and if as a sample."""
    design = as_tested(study.experiments[name], contrast)
    pools = pools_of(name, design, study.analysis)
    alone = (cell for cell in design.cells() if not any(cell in pool.cells for pool in pools))
    return [
        *((pool.cells[0], len(pool.cells), max(pool.levels.values()) >= CROSSED) for pool in pools),
        *((cell, 1, False) for cell in alone),
    ]


def family_of(contrast: str, tests: Sequence[PlannedTest], design: Experiment) -> list[PlannedTest]:
    """The tests that Holm's adjustment takes together with this contrast's."""
    confirmatory = {name for name, it in design.tests().items() if not it.exploratory}
    return [it for it in tests if (it.contrast in confirmatory) == (contrast in confirmatory)]


def hopeless_tests(name: str, study: Study) -> Iterator[Violation]:
    """A warning for each declared contrast that will be `not_estimable` whatever the data."""
    design, alpha = study.experiments[name], study.analysis.alpha
    tests = planned_tests(name, study)
    possible = [it for it in tests if it.least_p <= alpha and not it.obstacle]
    for contrast in design.tests():
        family = sorted(it.least_p for it in family_of(contrast, possible, design))
        # Holm's procedure stops at the first test that fails, and all later ones fail with it.
        failing = next((p for at, p in enumerate(family) if p * (len(family) - at) > alpha), 1)
        own, models = [it for it in tests if it.contrast == contrast], defaultdict(list)
        for it in own:
            reason = it.obstacle or out_of_reach(it.least_p, alpha, it.size)
            if reason:
                models[reason, it.fix].append(f"'{it.model}'")
            elif it.least_p >= failing:
                reason = out_of_reach_in_family(len(family), alpha, it.size)
                models[reason, f"{it.fix} Or test fewer hypotheses."].append(f"'{it.model}'")
        for (reason, fix), names in models.items():
            where = f" for {', '.join(dict.fromkeys(names))}" if len(names) < len(own) else ""
            cause = f"'{name}/{contrast}' cannot be tested{where}, and will be not_estimable."
            yield Violation(("contrasts", contrast), f"{cause} {reason}", fix)


def out_of_reach(least_p: float, alpha: float, size: str) -> str:
    """Why a test can never be significant, or nothing if it can."""
    if least_p <= alpha:
        return ""
    return f"With {size}, no data could give a p-value of {alpha:g} or less."


def out_of_reach_in_family(tests: int, alpha: float, size: str) -> str:
    return (
        f"With {size}, no data could give a p-value of {alpha:g} or less after Holm's adjustment "
        f"for {tests} tests."
    )


def least_p_of_signs(units: int) -> float:
    """Of a test that flips each unit's sign."""
    return min(1.0, 2 * 0.5**units)


def least_p_of_t(t: float, df: float) -> float:
    """The two-sided p-value of the largest t that is possible, or 0 if it is negligible."""
    if df < 1:
        return 1
    # This bound spares most designs the import of SciPy, which is slow.
    if (1 + t * t / df) ** (-df / 2) < NEGLIGIBLE:
        return 0
    from scipy.special import stdtr

    return float(2 * stdtr(df, -t))
