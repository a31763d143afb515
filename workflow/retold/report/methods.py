"""The methods section of a manuscript, from what the run really did."""

import re
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from retold.collecting.rows import SET_ASIDE
from retold.report import references as cite
from retold.report import wording as w
from retold.report.cautions import from_decoding
from retold.report.checks import checks_text
from retold.report.kind import ANALYSIS, CODING, DESIGN, NEW_PARAGRAPH
from retold.report.lookups import RunTables, having
from retold.report.manuscript.blocks import Block, Heading, opening, with_references
from retold.report.manuscript.models import dates_of_calls, model_table, used_models, was_sent
from retold.report.manuscript.numbering import Numbering
from retold.report.manuscript.prompts import BRACES, quoted, sent_prompts
from retold.report.pooling import pooling_text
from retold.report.run import Run
from retold.report.tabular.table import Table
from retold.report.tabular.tidying import for_paper, tidied
from retold.report.units import unit_analysis
from retold.study.records import Condition

# The section quotes so many prompts of up to so many characters. The supplement has them all.
MOST_PROMPTS, SHORT_PROMPT = 4, 300
# A kind's table with more rows than this is left to the supplement.
MOST_ROWS = 25
# A paragraph ends at the first sentence that takes it past so many characters.
LONG_PARAGRAPH = 750
# How `retold power` opens its statement on one test. A lock keeps only those words.
POWER = re.compile(
    r"a true effect of (?P<effect>\S+) is found (?P<power>\S+) of the time\. That is by the \S+ "
    r"test(?P<holm>.*?), in (?P<runs>\S+) runs \(95% interval (?P<low>\S+) to (?P<high>\S+)\)\."
)


def methods_section(run: Run, numbering: Numbering) -> list[Block]:
    parts: dict[str, Iterable[Block]] = {
        "Models": in_paragraphs(models(run, numbering)),
        DESIGN: [*designs(run, numbering), *prompts(run)],
        "Sources": in_paragraphs([run.study.third_party.strip()]),
        "Power": in_paragraphs(power(run)),
        CODING: by_kind(run, CODING),
        "Checks by People": in_paragraphs(checks_text(run)),
        "Exclusions": in_paragraphs(exclusions(run)),
        ANALYSIS: [*by_kind(run, ANALYSIS), *in_paragraphs(analysis(run))],
        "Preregistration": in_paragraphs(registration(run)),
    }
    blocks = opening("Method", run)
    for title, part in parts.items():
        if own := list(part):
            blocks += [Heading(2, title), *own]
    return [*with_references(blocks, run), *numbering.to_print()]


def in_paragraphs(sentences: Iterable[str]) -> list[str]:
    found = [""]
    for sentence in filter(None, sentences):
        if sentence == NEW_PARAGRAPH or len(found[-1]) >= LONG_PARAGRAPH:
            found.append("")
        found[-1] = f"{found[-1]} {sentence}".strip()
    return [it for it in found if it]


def by_kind(run: Run, part: str) -> list[str]:
    """Each kind starts a paragraph, and is followed by its further reports."""
    order = [name for kind in run.kinds for name in kind.experiments]
    kinds = sorted(run.kinds, key=lambda it: min(map(order.index, it.experiments), default=0))
    return [it for kind in kinds for it in in_paragraphs(kind.methods_text().get(part, ()))]


def kinds_tables(run: Run) -> list[Table]:
    tables = (for_paper(tidied(it)) for kind in run.kinds for it in kind.methods_tables())
    return [it for it in tables if it.rows]


def alpha_of(run: RunTables) -> str:
    return f"{run.study.analysis.alpha:g}".removeprefix("0")


def provider_names(run: RunTables, names: list[str]) -> str:
    return w.listed(run.study.models[name].model for name in names)


def software_name(run: RunTables) -> str:
    return f"retold {run.context.versions.get('retold', '')}".strip()


def models(run: Run, numbering: Numbering) -> Iterator[str]:
    used = used_models(run)
    studied = w.listed(it.model for it in used if "studied" in it.use)
    yield f"We used {software_name(run)} ({cite.RETOLD}){f' to study {studied}' * bool(studied)}."
    if coders := w.listed(it.model for it in used if it.use != "studied"):
        yield f"Texts were coded or rated by {coders}."
    if used:
        yield numbering.signpost(for_paper(model_table(run)))
    if dates := dates_of_calls(run):
        how = (
            "and a model knew only the conversation that each call sent it"
            if was_sent(run, "assistant")
            else "each in a fresh conversation"
        )
        yield f"Model calls were made {dates}, {how}."
    yield f"The supplementary files include a GUIDE-LLM checklist ({cite.GUIDE_LLM})."


def of_kinds(run: Run, part: str) -> Iterator[str]:
    return (sentence for kind in run.kinds for sentence in kind.methods_text().get(part, ()))


def factors_of(run: RunTables, conditions: Sequence[Condition]) -> dict[str, str]:
    """Such as {"models": "a and b", "prompt": "“short”"}."""
    live = [c for c in conditions if not run.study.models[c.relay[0]].recorded]
    models = (" then ".join(map(run.relabelled, c.relay)) for c in conditions)
    prompts = (
        " then ".join(f"“{run.relabelled(it)}”" for it, _ in c.turns) for c in live if c.prompt
    )
    factors = {
        "model": list(models),
        "prompt": list(prompts),
        "temperature": [f"{c.temperature:g}" for c in live if c.temperature is not None],
        "persona": [f"“{run.relabelled(c.persona)}”" for c in live if c.persona],
    }
    plurals = {name + "s" * (len(set(levels)) > 1): levels for name, levels in factors.items()}
    return {name: w.listed(levels) for name, levels in plurals.items() if levels}


def in_conditions(cells: Sequence[Condition]) -> str:
    return f" in each of {len(cells)} conditions" if cells[1:] else ""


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
    yield f"Experiment “{run.label(name)}” had {count} {units}{in_conditions(cells)}."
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


def design_table(run: Run) -> Table:
    rows, replies = [], run.responses["experiment"].value_counts()
    for name, design in run.study.experiments.items():
        settings = {w.capital(it): own for it, own in factors_of(run, design.cells()).items()}
        for kind in (it for it in run.kinds if name in it.experiments):
            settings |= kind.settings(name)
        settings["Replies"] = w.count(int(replies.get(name, 0)))
        rows += [[w.capital(run.label(name)), *it] for it in settings.items() if it[1]]
    header, real = ["Experiment", "Setting", "Value"], not run.simulated
    title = "The design of each experiment"
    return Table("methods-designs", title, header, [False] * 3, rows, [], 1, real=real)


def designs(run: Run, numbering: Numbering) -> Iterator[str]:
    tables = [design_table(run), *(it for it in kinds_tables(run) if len(it.rows) <= MOST_ROWS)]
    signposts = [numbering.signpost(it) for it in tables if it.rows]
    if any(True for kind in run.kinds for _ in kind.stimuli()):
        signposts.append("The supplement gives the stimuli in full.")
    used = {it for name in run.responses["model"].unique() for it in name.split(">")}
    if recorded := [name for name, it in run.study.models.items() if it.recorded and name in used]:
        names = w.listed(map(run.relabelled, recorded))
        signposts.append(
            f"The replies of {names} were recorded elsewhere, and retold sent them no prompt."
        )
    yield from in_paragraphs([*signposts, *(caution.text for caution in from_decoding(run))])
    yield from by_kind(run, DESIGN)
    described = {
        it for kind in run.kinds if DESIGN in kind.methods_text() for it in kind.experiments
    }
    for name in run.study.experiments:
        if name not in described:
            yield from in_paragraphs(turns_taken(run, name))


def prompts(run: Run) -> Iterator[Block]:
    sent = sent_prompts(run)
    short = [it for it in sent if len(it[1]) <= SHORT_PROMPT]
    if not 0 < len(short) <= MOST_PROMPTS:
        yield from ["The supplement gives every prompt word for word."] * bool(sent)
        return
    rest = ", and the longer ones are in the supplement" * (len(short) < len(sent))
    yield f"The {'prompts follow' if sent[1:] else 'prompt follows'}{rest}. {BRACES}"
    yield from quoted(run, short)


def power(run: Run) -> Iterator[str]:
    """What the lock says, or with no lock what was last simulated for this design."""
    lock = run.context.registration
    stated, lacking = lock.power if lock else run.context.power, []
    if any(stated.values()):
        when = "before the plan was locked" if lock else "for this design, outside any registration"
        yield f"We simulated power {when}."
    for name, design in run.study.experiments.items():
        if design.tests() and not stated.get(name):
            lacking.append(f"“{run.label(name)}”")
        yield from (power_of_test(run, name, it) for it in stated.get(name, ()))
    if lacking:
        yield f"No power analysis was recorded for {w.listed(lacking)}."


def power_of_test(run: Run, experiment: str, statement: str) -> str:
    contrast, _, said = w.for_readers(statement).partition(": ")
    rows = having(run.primary, experiment=experiment, contrast=contrast)

    def in_apa_style(it: re.Match[str]) -> str:
        effect = it["effect"]
        if rows and rows[0]["scale"] == "proportion":
            effect = f"{100 * float(effect):g} percentage points"
        return (
            f"power was {it['power']}, 95% CI [{it['low']}, {it['high']}], to detect a true effect "
            f"of {effect}{it['holm']} ({it['runs']} simulated data sets)."
        )

    title = run.title(rows[0]) if rows else run.label(contrast)
    return f"For “{title}” in “{run.label(experiment)}”, {POWER.sub(in_apa_style, said)}"


def exclusions(run: Run) -> Iterator[str]:
    valid = run.responses["valid"]
    lost = int((~valid).sum())
    if len(valid):
        outcome = f"we excluded {lost:,}" if lost else "none was excluded"
        yield (
            "A reply was excluded if it was a refusal, was empty or cut off, or was not in the "
            "form that the task asked for. An excluded reply was not replaced. "
            f"Of {w.counted(len(valid), 'reply', 'replies')}, {outcome}."
        )
    if by_hand := [it for it in run.rows("exclusions") if it["reason"].startswith(SET_ASIDE)]:
        reasons = w.listed(f"“{it['reason'].removeprefix(SET_ASIDE)}”" for it in by_hand)
        count = sum(it["count"] for it in by_hand)
        yield f"Of these, we set {count:,} aside ourselves after reading them, as {reasons}."
    if wrapped := int((valid & run.responses["wrapped"].fillna(False)).sum()):
        yield f"An opening remark or a closing offer stayed on {wrapped:,} of those that we kept."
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
    sizes = {row["effect_size_kind"] for row in run.primary}
    if "d" in sizes:
        yield (
            f"The effect size d is the difference over the sides' average standard deviation "
            f"between units ({cite.COHEN}). Its interval allows for the error of both "
            f"({cite.INTERVAL_OF_D})."
        )
    if "h" in sizes:
        yield (
            f"For corrected shares, which have no standard deviation, the effect size h is the "
            f"difference between their arcsine transforms ({cite.COHEN})."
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
        "study was run, or that the records were not all rewritten."
    )
