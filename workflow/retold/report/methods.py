"""The methods section of a manuscript, from what the run really did."""

import json
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import urlsplit

import pandas as pd

from retold.collecting.rows import SET_ASIDE
from retold.report import references as cite
from retold.report import wording as w
from retold.report.cautions import from_decoding
from retold.report.checks import checks_text
from retold.report.kind import ANALYSIS, CODING, DESIGN
from retold.report.lookups import RunTables, having
from retold.report.manuscript.blocks import Block, Heading, Quotation, with_references
from retold.report.pooling import pooling_text
from retold.report.run import Run
from retold.report.units import unit_analysis
from retold.study.records import Condition, Model
from retold.study.seeds import SEED_PER_CALL, shares_one_seed
from retold.tables.calls_made import MOST_VALUES, Sent, coding_models
from retold.tables.files import in_parts

FINGERPRINTS_SHOWN = 5


def methods_section(run: Run) -> list[Block]:
    blocks: list[Block] = [Heading(1, "Method"), *[f"[{run.simulated}.]"] * bool(run.simulated)]
    parts: dict[str, Callable[[Run], Iterator[str]]] = {
        "Models": models,
        DESIGN: designs,
        "Sources": credit,
        CODING: lambda run: of_kinds(run, CODING),
        "Checks by People": checks_text,
        "Exclusions": exclusions,
        ANALYSIS: analysis,
        "Preregistration": registration,
    }
    for title, part in parts.items():
        if text := " ".join(part(run)):
            blocks += [Heading(2, title), text]
    return with_references([*blocks, *prompts(run)], run)


def alpha_of(run: RunTables) -> str:
    return f"{run.study.analysis.alpha:g}".removeprefix("0")


def provider_names(run: RunTables, names: list[str]) -> str:
    return w.listed(run.study.models[name].model for name in names)


def model_description(run: Run, name: str) -> str:
    """With the name that the results use for it, and all that it was sent."""
    model, responses = run.study.models[name], run.responses
    details = [f"called {run.relabelled(name)} here"] * (run.relabelled(name) != model.model)
    if model.simulated or model.recorded:
        details.append("simulated" if model.simulated else "recorded outputs")
    else:
        sent = run.context.sent.get(name)
        answered = set(responses.loc[responses["called"] == name, "answered_by"].dropna())
        answered |= set(sent.answered_by if sent else ())
        others = [it for it in sorted(answered) if it not in ("", model.model)]
        details += [f"answering as {w.listed(others)}"] * bool(others)
        details += settings_of(model, sent)
    return f"{model.model} ({'; '.join(details)})" if details else model.model


def settings_of(model: Model, sent: Sent | None) -> Iterator[str]:
    if model.base_url:
        yield f"served at {urlsplit(model.base_url).hostname}"
    if model.revision:
        yield f"revision {model.revision}"
    if shares_one_seed(model):
        yield "every call was sent the same seed"
    elif SEED_PER_CALL in model.settings:
        given = json.dumps(model.settings["parameters"])
        yield f"each call was sent a seed of its own, derived from that in {given}"
    # A model that made no call has only its config.
    sent = sent or Sent(1, {name: {json.dumps(it): 1} for name, it in model.settings.items()})
    for name, values in sent.settings.items():
        calls = sum(values.values())
        if len(values) > MOST_VALUES:
            yield f"{w.spaced(name)} differed from call to call"
        elif list(values) != ["null"]:
            some = f" in {calls:,} of {sent.calls:,} calls" if calls < sent.calls else ""
            yield f"{w.spaced(name)} = {w.listed(sorted(values), joint='or')}{some}"
    if marks := sorted(sent.fingerprints.items(), key=lambda it: (-it[1], it[0])):
        counted = [f"{mark} for {w.counted(count, 'reply', 'replies')}" for mark, count in marks]
        yield f"system fingerprint {w.listed(counted, most=FINGERPRINTS_SHOWN)}"


def models(run: Run) -> Iterator[str]:
    called = {name for design in run.study.experiments.values() for name in design.called_models()}
    used = [name for name in run.study.models if name in called]
    version = f"retold {run.context.versions.get('retold', '')}".strip()
    studied = f" to study {w.listed(model_description(run, it) for it in used)}" * bool(used)
    yield f"We used {version} ({cite.RETOLD}){studied}."
    coders = [name for name in coding_models(run.study) if name in run.context.sent]
    if others := [model_description(run, name) for name in coders if name not in used]:
        yield f"Texts were coded or rated by {w.listed(others)}."
    if any(run.study.models[name].hosted for name in (*used, *coders)):
        yield (
            "The settings are given as they were sent, and any other was left at the provider's "
            "default."
        )
    first, last = run.context.first_reply[:10], run.context.last_reply[:10]
    if first:
        when = f"on {first}" if first == last else f"from {first} to {last}"
        sent = in_parts(run.tables, "prompts", ["conversation"])
        continued = any(it["conversation"].str.contains('"role":"assistant"').any() for it in sent)
        how = (
            "and a model knew only the conversation that each call sent it"
            if continued
            else "each in a fresh conversation"
        )
        yield f"Model calls were made {when}, {how}."


def of_kinds(run: Run, part: str) -> Iterator[str]:
    return (sentence for kind in run.kinds for sentence in kind.methods_text().get(part, ()))


def conditions_of(run: RunTables, conditions: Sequence[Condition]) -> str:
    """Such as " in each of 4 conditions (models a and b; prompts “short” and “long”)"."""
    live = [c for c in conditions if not run.study.models[c.relay[0]].recorded]
    models = (" then ".join(map(run.relabelled, c.relay)) for c in conditions)
    prompts = (
        " then ".join(f"“{run.relabelled(it)}”" for it, _ in c.turns) for c in live if c.prompt
    )
    factors = {
        "model": list(models) if len(run.study.models) > 1 else [],
        "prompt": list(prompts),
        "temperature": [f"{c.temperature:g}" for c in live if c.temperature is not None],
        "persona": [f"“{run.relabelled(c.persona)}”" for c in live if c.persona],
    }
    details = "; ".join(
        f"{factor}{'s' * (len(set(levels)) > 1)} {w.listed(levels)}"
        for factor, levels in factors.items()
        if levels
    )
    crossed = f" in each of {len(conditions)} conditions" if len(conditions) > 1 else ""
    return f"{crossed} ({details})" if details else crossed


def from_to(counts: pd.Series, noun: str) -> str:
    """Such as "4 turns", or "2 to 4 turns"."""
    most = w.counted(int(counts.max()), noun)
    return most if counts.min() == counts.max() else f"{counts.min():,} to {most}"


def turns_taken(run: Run, name: str) -> Iterator[str]:
    """The design of an experiment whose kind does not describe it, from the turns themselves."""
    replies = run.responses[run.responses["experiment"] == name]
    if replies.empty:
        yield f"Experiment “{run.label(name)}” had no replies."
        return
    cells, tests = run.study.experiments[name].cells(), having(run.unit_tests, experiment=name)
    sizes = replies.groupby(["model", "condition"])["unit"].nunique()
    count = " to ".join(f"{it:,}" for it in sorted({sizes.min(), sizes.max()}))
    units = run.units_of(tests[0]).name if tests else "independent units"
    yield f"Experiment “{run.label(name)}” had {count} {units}{conditions_of(run, cells)}."
    turns = from_to(replies.groupby(["model", "condition", "unit"]).size(), "turn")
    parts = [f"“{it}”" for it in replies["speaker"].dropna().unique() if it not in run.study.models]
    yield f"Each had {turns}" + (f", taken by {w.listed(parts, 12)}." if parts else ".")
    if len(parents := replies["parents"].dropna().str.count(" ") + 1):
        yield (
            f"Of all {len(replies):,} turns, {len(parents):,} followed directly from "
            f"{from_to(parents, 'earlier turn')}."
        )
    closed = replies["options"].dropna()
    if len(closed):
        forms = w.listed(map(w.options, closed.unique()), 6, "or")
        some = f"In {len(closed):,} turns, the" if len(closed) < len(replies) else "The"
        yield f"{some} answer was {forms}, and was read from the reply by fixed rules."
    if replies["key"].notna().any():
        yield "Every message that was sent is in the study's table of prompts."


def designs(run: Run) -> Iterator[str]:
    described = {
        it for kind in run.kinds if DESIGN in kind.methods_text() for it in kind.experiments
    }
    yield from of_kinds(run, DESIGN)
    for name in run.study.experiments:
        if name not in described:
            yield from turns_taken(run, name)
    used = {it for name in run.responses["model"].unique() for it in name.split(">")}
    if recorded := [name for name, it in run.study.models.items() if it.recorded and name in used]:
        names = w.listed(map(run.relabelled, recorded))
        yield f"The replies of {names} were recorded elsewhere, and retold sent them no prompt."
    yield from (caution.text for caution in from_decoding(run))


def credit(run: Run) -> Iterator[str]:
    yield run.study.third_party.strip()


def prompts(run: Run) -> Iterator[Block]:
    designs = run.study.experiments.values()
    texts = [it for design in designs for it in design.prompt_texts().items()]
    if any(design.needs_coding() for design in designs):
        texts.append(("Coder's prompt", run.study.coder.template))
    sent = [(title, text) for title, text in dict.fromkeys(texts) if text]
    if sent:
        yield Heading(2, "Prompts (Words in Braces Were Filled In for Each Call)")
    for title, text in sent:
        role, colon, name = title.partition(": ")
        yield Heading(3, f"{role}{colon}{run.relabelled(name)}")
        yield Quotation(text)


def exclusions(run: Run) -> Iterator[str]:
    valid = run.responses["valid"]
    lost = int((~valid).sum())
    if len(valid):
        outcome = f"we excluded {lost:,}" if lost else "none was excluded"
        yield (
            "A reply was excluded if it was refused, empty or cut off, or if it was not in the "
            "form that the task asked for, such as one answer that could be read. "
            f"Of {w.counted(len(valid), 'reply', 'replies')}, {outcome}."
        )
    if by_hand := [it for it in run.rows("exclusions") if it["reason"].startswith(SET_ASIDE)]:
        reasons = w.listed(f"“{it['reason'].removeprefix(SET_ASIDE)}”" for it in by_hand)
        count = sum(it["count"] for it in by_hand)
        yield f"Of these, we set {count:,} aside ourselves after reading them, as {reasons}."
    for unit, noun, why in (
        ("later step", "step", "missing, after an invalid reply or for want of a record"),
        ("code", "code", "missing, and not counted as absent"),
        ("question", "further question", "not judged"),
        ("pair", "pair", "of answers not judged"),
    ):
        if total := sum(row["count"] for row in run.rows("exclusions", unit=unit)):
            yield f"There {'was' if total == 1 else 'were'} {w.counted(total, noun)} {why}."


def analysis(run: Run) -> Iterator[str]:
    versions = run.context.versions
    yield from of_kinds(run, ANALYSIS)
    yield from unit_analysis(run)
    yield from pooling_text(run)
    engines = {row["engine"] for row in run.rows("effects") if row["p"] is not None}
    cited = {
        "lme4": f"({cite.LME4}) and lmerTest ({cite.LMERTEST}), through pymer4 ({cite.PYMER4})",
        "statsmodels": f"({cite.STATSMODELS})",
    }
    for engine in sorted(engines & cited.keys()):
        named = f"{engine} {versions.get(engine, '')}".strip()
        yield f"Mixed models were fitted with {named} {cited[engine]}."
    if run.primary:
        yield (
            f"Tests were two-sided, at α = {alpha_of(run)}. We adjusted p-values within each "
            f"experiment ({cite.HOLM}), separately for exploratory contrasts, and did not adjust "
            "intervals."
        )
    if any(row["method"] != "units" for row in run.cell_tests):
        draws = run.study.analysis.resamples
        yield f"Any resampling used up to {draws:,} draws (seed {run.study.seed})."
    if any(row["equivalence"] for row in run.primary):
        yield (
            "Where a smallest effect of interest was declared, we tested equivalence with two "
            f"one-sided tests ({cite.EQUIVALENCE})."
        )


def registration(run: Run) -> Iterator[str]:
    if not (lock := run.context.registration):
        yield "This analysis was not preregistered."
        return
    when = (
        "after some of its replies had been drawn"
        if lock.adopted
        else "before its replies were drawn"
    )
    if (run.responses["decoding"] == "recorded").any():
        when = "when its recorded outputs already existed"
    yield f"The plan was locked on {lock.locked_at[:10]}, {when} (SHA-256 {lock.digest})."
    if lock.replicates:
        yield f"It replicates the study with the digest {lock.replicates}."
    if lock.amendments:
        late = sum(amendment.data_existed for amendment in lock.amendments)
        yield f"It had {w.counted(len(lock.amendments), 'amendment')}, {late} after data existed."
    if lock.made_exploratory:
        yield f"These contrasts became exploratory: {w.listed(lock.made_exploratory)}."
    by_cause: dict[str, list[str]] = {}
    for name, departure in lock.departures.items():
        if any(it.startswith(f"{name}/") for it in lock.made_exploratory):
            by_cause.setdefault(" and ".join(departure.causes), []).append(name)
    yield from (f"In {w.listed(names)}, {cause}." for cause, names in by_cause.items())
    if lock.coding_rounds > 1:
        yield f"People's codes came in {lock.coding_rounds} rounds, with results after each."
    if lock.withdrawn:
        yield f"These hypotheses were withdrawn after data existed: {w.listed(lock.withdrawn)}."
    if lock.tests_lost:
        yield "Holm's adjustment still counted the registered tests that were no longer made."
    if left_out := run.replies_set_aside:
        yield f"Replies that were drawn under the lock and then left out: {left_out:,}."
    if lock.deviations:
        yield f"Deviations from the plan: {'; '.join(lock.deviations)}."
    since = "the lock" if lock.journal_complete else "an upgrade, which came after the lock"
    yield (
        f"A journal has recorded the replies, codes and results since {since}. It and the dates "
        "were kept on the authors' own computer, so they cannot show that no other copy of the "
        "study was run, or that the records were not all rewritten. Only a deposited digest "
        "proves when the plan existed."
    )
