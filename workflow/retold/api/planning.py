"""Before a run: whether a study is valid, and what it will cost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from retold.calls.backend import backend_of
from retold.calls.batching.pending import PendingBatches
from retold.calls.budget import Budget
from retold.calls.prices import (
    BATCH,
    cost_of,
    is_offered_at_flex,
    price_at_tier,
    price_of,
    prices_of,
)
from retold.calls.records import Usage
from retold.calls.store import Store
from retold.errors import Problem
from retold.paths import RESPONSES
from retold.registration.departures import exploratory_tests
from retold.study.load import weaknesses
from retold.workflow.admission import CheckedStudy, admit
from retold.workflow.batching import deletion_warnings
from retold.workflow.earlier_work import EarlierWork
from retold.workflow.forecast import Tally, forecast
from retold.workflow.paid_twice import paid_twice
from retold.workflow.readiness import (
    missing_on_this_machine,
    refuse_unfit_materials,
    refuse_unfit_models,
)
from retold.workflow.slicing import called_models

N = TypeVar("N", int, float)


@dataclass(frozen=True)
class Check:
    """A study that is valid."""

    name: str
    experiments: tuple[str, ...]
    stories: tuple[str, ...]
    # What fits the mixed models: "lme4" or "statsmodels".
    engine: str
    # If so, it matches its preregistration.
    locked: bool
    # Each test that a change after the data touched, with the reason.
    exploratory: tuple[str, ...]
    warnings: tuple[Problem, ...]


@dataclass(frozen=True)
class Range(Generic[N]):
    """An estimate, if replies are short and if they are long."""

    low: N
    high: N


@dataclass(frozen=True)
class ModelPlan:
    """Money is in US dollars, and None where a price is unknown."""

    model: str
    simulated: bool
    # The stored replies that the study uses, and what they cost.
    stored: int
    spent: float | None
    # The rest is still to come.
    calls: Range[int]
    tokens_in: Range[int]
    tokens_out: Range[int]
    # At the tier that the config sets: "ordinary", "flex" or "batch".
    cost: Range[float] | None
    tier: str = "ordinary"
    # At each tier that the model's provider offers.
    prices: dict[str, Range[float] | None] = field(default_factory=dict)
    # The longest that its last reply could take if all models that can used batches, a day each.
    batch_days: int = 0
    # How many of the calls are waiting in a batch.
    pending: int = 0


@dataclass(frozen=True)
class Plan:
    models: tuple[ModelPlan, ...]
    # Still to come, over all models.
    calls: Range[int]
    cost: Range[float] | None
    # Stored replies that the study does not use, such as a pilot's, and what they cost.
    unused: int
    unused_spent: float | None
    budget: float | None
    # This includes attempts that gave no reply but may have been billed. The note tells of them.
    budget_used: float
    budget_note: str
    # Why a run would stop sooner than pay twice for a reply.
    warnings: tuple[Problem, ...]


def check(directory: str | Path = ".", config_files: Sequence[str | Path] = ()) -> Check:
    """Validates every input, and raises all the problems at once. Calls no model."""
    folder = Path(directory)
    checked = admit(folder, [*map(Path, config_files)])
    doubts = refuse_what_cannot_run(checked, folder)
    study, twice = checked.study, paid_twice(checked, folder)
    doubts += deletion_warnings(PendingBatches(Store(folder / RESPONSES)))
    return Check(
        study.name,
        tuple(study.experiments),
        tuple(study.stories),
        study.analysis.engine,
        checked.registration is not None,
        exploratory_tests(checked.registration),
        (*doubts, *weaknesses(checked.loaded), *missing_on_this_machine(checked), *twice),
    )


def refuse_what_cannot_run(checked: CheckedStudy, folder: Path) -> list[Problem]:
    """Raises what would stop a run of a valid config, and returns the lesser doubts."""
    refuse_unfit_models(checked)
    doubts = refuse_unfit_materials(checked.loaded, folder)
    EarlierWork(folder).require_replies()
    return doubts


def plan(directory: str | Path = ".", config_files: Sequence[str | Path] = ()) -> Plan:
    """Counts what is stored, and estimates what is still to spend. Calls no model."""
    return plan_of(admit(Path(directory), [*map(Path, config_files)]), Path(directory))


def plan_of(checked: CheckedStudy, folder: Path) -> Plan:
    study, settings, store = checked.study, checked.run_settings, Store(folder / RESPONSES)
    low, high = (forecast(checked, folder, high) for high in (False, True))
    models = [_model_plan(checked, name, low[name], high[name]) for name in called_models(study)]
    costs = [it.cost for it in models if it.cost]
    unused = set(store.keys()).difference(*(tally.costs for tally in low.values()))
    budget = None
    if settings.budget is not None and store.root.is_dir():
        budget = Budget(settings.budget, store, prices_of(study.models, settings))
    return Plan(
        tuple(models),
        _sum([it.calls for it in models]),
        _sum(costs) if len(costs) == len(models) else None,
        len(unused),
        total(call.cost for call in map(store.get, unused) if call),
        settings.budget,
        budget.total() if budget else 0.0,
        budget.unanswered_note().strip() if budget else "",
        tuple(paid_twice(checked, folder)),
    )


def total(amounts: Iterable[float | None]) -> float | None:
    """None if any amount is unknown."""
    given = list(amounts)
    return None if None in given else sum(filter(None, given), 0.0)


def _sum(ranges: Sequence[Range[N]]) -> Range[N]:
    return Range(sum(it.low for it in ranges), sum(it.high for it in ranges))


def _model_plan(checked: CheckedStudy, name: str, low: Tally, high: Tally) -> ModelPlan:
    model = checked.study.models[name]
    access, backend = checked.run_settings.access[name], backend_of(model)
    price = price_of(model, access)

    def cost_at(tier: str | None) -> Range[float] | None:
        own = price and price_at_tier(price, model, tier)
        least, most = (
            cost_of(Usage(it.read, it.written), own) if it.calls else 0.0 for it in (low, high)
        )
        return None if least is None or most is None else Range(least, most)

    asked = model.settings.get("parameters", {}).get("service_tier")
    tier = "batch" if access.batch else "flex" if access.flex or asked == "flex" else "ordinary"
    prices = {"ordinary": cost_at("default" if asked == "flex" else None)}
    if tier == "flex" or (backend.has_flex(model) and is_offered_at_flex(model)):
        prices["flex"] = cost_at("flex")
    if backend.batch_terms(model):
        prices["batch"] = cost_at(BATCH)
    return ModelPlan(
        name,
        model.simulated,
        len(low.costs),
        total(low.costs.values()),
        Range(low.calls, high.calls),
        Range(low.read, high.read),
        Range(low.written, high.written),
        prices[tier],
        tier,
        prices,
        low.rounds if "batch" in prices else 0,
        low.pending,
    )
