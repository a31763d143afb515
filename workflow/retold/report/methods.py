"""A methods paragraph for a manuscript, from what the run really did."""

from collections.abc import Iterator, Mapping

import pandas as pd

from retold.report import wording as w
from retold.report.cautions import from_decoding, unchecked_stories
from retold.report.context import ReportContext
from retold.report.run import Run
from retold.study.records import ChainExperiment, JudgeExperiment, Model, SelectionExperiment

TESTS = {
    "propositions": "a studentised permutation test of content labels over propositions (or "
    "episodes, where declared) within each story",
    "corrected": "the permutation test over propositions, on automatic codes corrected by "
    "people's codes for a random sample of outputs",
    "paper": "the linear mixed model of Acerbi and Stubbersfield (2023), proportion ~ content + "
    "(1 | step) + (1 | chain)",
    "chains": "a paired t test over chains, with steps averaged",
    "glmm": "a binomial mixed model at the last step, with proposition and chain as random effects",
}
CODERS = {
    "offline": "retold's offline coder",
    "lexical": "retold's lexical coder, which matches word stems",
    "llm": "a language model that saw neither the tags nor the hypotheses",
}


def methods_paragraph(tables: Mapping[str, pd.DataFrame], context: ReportContext) -> str:
    run = Run(tables, context)
    parts = (opening, designs, coding, exclusions, analysis, registration)
    return " ".join(sentence for part in parts for sentence in part(run))


def model_description(model: Model) -> str:
    if model.backend in ("simulated", "recorded"):
        return (
            f"{model.model} ({'simulated' if model.backend == 'simulated' else 'recorded outputs'})"
        )
    details = [f"revision {model.revision}"] if model.revision else []
    details += [
        f"{w.spaced(k)} {v}"
        for k, v in model.settings.items()
        if k != "constrained" and v is not None
    ]
    return f"{model.model} ({', '.join(details)})" if details else model.model


def provider_names(run: Run, names: list[str]) -> str:
    return w.listed(run.study.models[name].model for name in names)


def opening(run: Run) -> Iterator[str]:
    if run.simulated:
        yield f"[{run.simulated}.]"
    called = {name for it in run.chains.values() for cell in it.conditions for name in cell.relay}
    for judging in run.judging.values():
        called.update(judging.judges, (source.model for source in judging.answers if source.model))
    models = [model_description(m) for name, m in run.study.models.items() if name in called]
    version = f"retold {run.context.versions.get('retold', '')}".strip()
    yield f"We used {version}" + (f" to study {w.listed(models)}." if models else ".")
    first, last = run.context.first_reply[:10], run.context.last_reply[:10]
    if first:
        when = f"on {first}" if first == last else f"from {first} to {last}"
        yield f"Model calls were made {when}, each in a fresh conversation."


def designs(run: Run) -> Iterator[str]:
    alike: dict[str, list[str]] = {}
    for name, experiment in run.chains.items():
        alike.setdefault(chain_design(run, name, experiment), []).append(f"“{name}”")
    for design, names in alike.items():
        several = len(names) > 1
        yield f"Experiment{'s' * several} {w.listed(names)} {'each ' * several}had {design}"
    for name, judging in run.judging.items():
        yield judge_design(run, name, judging)
    yield from (caution.text for caution in from_decoding(run))


def extent(run: Run, name: str, experiment: ChainExperiment) -> str:
    """Recorded outputs are all used, whatever the config's `chains` and `steps` say."""
    responses = run.tables["responses"]
    own = responses[responses["experiment"] == name]
    recorded = own["decoding"] == "recorded"
    sizes = [] if recorded.any() and recorded.all() else [(experiment.chains, experiment.steps)]
    for _, outputs in own[recorded].groupby("model", observed=True):
        sizes.append((outputs["chain"].nunique(), int(outputs["step"].max())))
    return " or ".join(
        f"{w.counted(chains, 'chain')} of {w.counted(steps, 'step')}"
        for chains, steps in dict.fromkeys(sizes)
    )


def chain_design(run: Run, name: str, experiment: ChainExperiment) -> str:
    conditions = experiment.conditions
    live = [c for c in conditions if run.study.models[c.relay[0]].backend != "recorded"]
    models = (" then ".join(run.study.models[m].model for m in c.relay) for c in conditions)
    factors = {
        "model": list(models) if len(run.study.models) > 1 else [],
        "prompt": [f"“{c.prompt}”" for c in live if c.prompt],
        "temperature": [f"{c.temperature:g}" for c in live if c.temperature is not None],
        "persona": [f"“{c.persona}”" for c in live if c.persona],
    }
    details = "; ".join(
        f"{factor}{'s' * (len(set(levels)) > 1)} {w.listed(levels)}"
        for factor, levels in factors.items()
        if levels
    )
    task = "each step was given the previous step's output"
    if isinstance(experiment, SelectionExperiment):
        task = "each step selected all but one of the statements left"
    stories = w.counted(len(experiment.stories), "story", "stories")
    each = "each of " if len(experiment.stories) > 1 else ""
    crossed = f" in each of {len(conditions)} conditions" if len(conditions) > 1 else ""
    return (
        f"{extent(run, name, experiment)} for {each}{stories}{crossed}"
        f"{f' ({details})' if details else ''}; {task}."
    )


def judge_design(run: Run, name: str, experiment: JudgeExperiment) -> str:
    judged = sum(not row["excluded"] for row in run.rows("questions", experiment=name))
    design = "in one fixed order: unlabelled, and with either answer marked as the judge's own"
    if experiment.design == "counterbalanced":
        design = (
            "in both orders: twice unlabelled, and with either answer marked as the judge's own "
            f"or as a third party's (“{experiment.placebo}”)"
        )
    authors = " and ".join(source.author for source in experiment.answers)
    return (
        f"In experiment “{name}”, {provider_names(run, list(experiment.judges))} compared answers "
        f"by {authors} to {w.counted(judged, 'question')}, {design}."
    )


def coding(run: Run) -> Iterator[str]:
    coders = [
        CODERS[run.study.coder.kind]
        if row["source"] == "automatic"
        else f"“{row['coder']}” ({coder_kind(row['human'], row['source'])})"
        for row in run.rows("coders")
        if row["source"] != "matching"
    ]
    if coders:
        yield f"The presence of each proposition in an output was coded by {w.listed(coders)}."
    if run.study.coder.kind == "llm" and run.rows("coders", source="automatic"):
        yield f"The coding was done by {provider_names(run, list(run.study.coder.models))}."
    if run.rows("coders", source="matching"):
        yield "Selections were matched to the statements offered."
    if pairs := [row for row in run.rows("reliability", tag="all") if row["kappa"] is not None]:
        kappas, sizes = (
            " to ".join(dict.fromkeys(show(end(r[name] for r in pairs)) for end in (min, max)))
            for name, show in (("kappa", w.number), ("n", w.count))
        )
        yield f"Cohen's κ between pairs of coders, by story, was {kappas}, on {sizes} codes."
    if run.rows("effects", method="corrected"):
        yield "People coded a random sample of outputs, which gave design-corrected effects."
    for coder, stories in unchecked_stories(run).items():
        yield f"The {coder} coder was not checked against people on {w.listed(stories)}."


def coder_kind(human: bool, source: str) -> str:
    if source == "counts":
        return "recorded counts"
    return "people" if human else "recorded automatic codes"


def exclusions(run: Run) -> Iterator[str]:
    valid = run.tables["responses"]["valid"]
    lost = int((~valid).sum())
    if len(valid):
        outcome = f"we excluded {lost:,} as invalid" if lost else "none was invalid"
        yield f"Of {w.counted(len(valid), 'reply', 'replies')}, {outcome}."
    for unit, text in (
        ("later step", "Steps that are missing, because their chain had ended or was not recorded"),
        ("code", "Codes that were missing, and were not counted as absent"),
        ("question", "Further questions that could not be judged"),
    ):
        if total := sum(row["count"] for row in run.rows("exclusions", unit=unit)):
            yield f"{text}: {total:,}."


def analysis(run: Run) -> Iterator[str]:
    settings, versions = run.study.analysis, run.context.versions
    primary = [row for row in run.primary if row["experiment"] in run.chains]
    if primary:
        tests = " or ".join(dict.fromkeys(TESTS[row["method"]] for row in primary))
        coders = w.listed(f"“{row['coder']}”" for row in primary)
        yield f"Content hypotheses were decided by {tests}, using the codes of {coders}."
        fitted = [row for row in run.rows("effects", method="paper") if row["p"] is not None]
        if fitted and settings.primary_method != "paper":
            yield f"For comparison we fitted {TESTS['paper']}."
    if any(row["experiment"] in run.judging for row in run.primary):
        yield (
            "Judges' contrasts were tested by an exact sign-flip test over questions, with "
            "bootstrap intervals."
        )
    engines = {row["engine"] for row in run.rows("effects") if row["p"] is not None}
    for engine in sorted(engines - {"scipy"}):
        yield f"Mixed models were fitted with {engine} {versions.get(engine, '')}".strip() + "."
    if run.primary:
        yield (
            f"Tests were two-sided at α = {settings.alpha:g}, with Holm's adjustment within each "
            "experiment, separately for exploratory contrasts. Intervals are unadjusted. "
            f"Resampling used up to {settings.resamples:,} draws (seed {run.study.seed})."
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
    if (run.tables["responses"]["decoding"] == "recorded").any():
        when = "when its recorded outputs already existed"
    yield f"The plan was locked on {lock.locked_at[:10]}, {when} (SHA-256 {lock.digest})."
    if lock.replicates:
        yield f"It replicates the study with the digest {lock.replicates}."
    if lock.amendments:
        late = sum(amendment.data_existed for amendment in lock.amendments)
        yield f"It had {w.counted(len(lock.amendments), 'amendment')}, {late} after data existed."
    if lock.made_exploratory:
        yield f"Amendments made these contrasts exploratory: {w.listed(lock.made_exploratory)}."
    if lock.withdrawn:
        yield f"These hypotheses were withdrawn after data existed: {w.listed(lock.withdrawn)}."
    if lock.tests_lost:
        yield "Holm's adjustment still counted the registered tests that were no longer made."
    if left_out := run.replies_set_aside:
        yield f"Replies that were drawn under the lock and then left out: {left_out:,}."
    if lock.deviations:
        yield f"Deviations from the plan: {'; '.join(lock.deviations)}."
