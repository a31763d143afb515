"""The methods text on a chain's design, materials and tests."""

from collections import Counter
from collections.abc import Iterator

from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.network.design import NO_STORY
from retold.kinds.chain.report.coding_text import coder_name
from retold.kinds.chain.report.lookups import ChainRun
from retold.kinds.chain.report.references import ACERBI, STUDENTISED
from retold.kinds.chain.stories import MISSING_TEXT
from retold.report import wording as w
from retold.report.kind import Stimulus
from retold.report.lookups import grouped
from retold.report.methods import in_conditions
from retold.report.references import BOUNDS
from retold.report.tabular.table import Table, shown, tabulate, text
from retold.study.records import Story

TESTS = {
    "propositions": f"a studentised permutation test ({STUDENTISED})",
    "stories": "a one-sample t test of each story's difference in retention",
    "adjusted": "a regression of each proposition's retention on {covariates}, "
    "with robust standard errors",
    "paper": f"the linear mixed model of {ACERBI.named}, proportion ~ content + (1 | step) + "
    "(1 | chain)",
    "chains": "a paired t test over chains, with steps averaged",
    "glmm": "a binomial mixed model at the last step, with proposition and chain as random effects",
}
SHUFFLED = (
    "the content labels were shuffled over propositions (or episodes, where declared) within "
    "each story"
)
PAIRED = (
    "the test was paired: an event (or episode, where declared) that had one side's tag in one "
    "version and the other's in another counted once, and the sign of its difference was flipped "
    "at random"
)
OVERLAPS = {
    "focal": "counted for the first only",
    "reference": "counted for the second only",
    "both": "counted for both",
    "neither": "was left out",
}


def extent(run: ChainRun, name: str, experiment: ChainExperiment) -> str:
    """Recorded outputs are all used, whatever the config's `chains` and `steps` say."""
    responses = run.responses
    own = responses[responses["experiment"] == name]
    recorded = own["decoding"] == "recorded"
    sizes = [] if recorded.any() and recorded.all() else [(experiment.chains, experiment.steps)]
    for _, outputs in own[recorded].groupby("model", observed=True):
        sizes.append((outputs["chain"].nunique(), int(outputs["step"].max())))
    return " or ".join(
        f"{w.counted(chains, 'chain')} of {w.counted(steps, 'step')}"
        for chains, steps in dict.fromkeys(sizes)
    )


def designs(run: ChainRun) -> Iterator[str]:
    yield f"We used transmission chains, after {ACERBI.named}."
    for name, experiment in run.chains.items():
        yield (
            f"Experiment “{run.label(name)}” had {extent(run, name, experiment)} for "
            f"{stories_of(experiment)}"
            f"{in_conditions(experiment.conditions)}; {experiment.each_step}."
        )
    cutting = {
        it.strip_wrappers: None
        for it in run.chains.values()
        if not it.selects and any(cell.template for cell in it.conditions)
    }
    for cut in cutting:
        names = (f"“{run.label(n)}”" for n, it in run.chains.items() if it.strip_wrappers == cut)
        where = f"In {w.listed(names)}, a" if len(cutting) > 1 else "A"
        yield (
            f"{where} reply's wrapper, which is an opening remark or a closing offer such as "
            f"“Here is a summary:”, was {'cut before the reply' if cut else 'kept when the reply'} "
            "was passed on."
        )
    yield from counterbalancing(run)


def families(run: ChainRun) -> list[list[Story]]:
    """Each story's versions. They count as one story, as they do in the results."""
    names = dict.fromkeys(it for design in run.chains.values() for it in versions_of(design))
    return [[run.study.stories[name] for name in own] for own in names if own != (NO_STORY,)]


def counterbalancing(run: ChainRun) -> Iterator[str]:
    tags: dict[tuple[int, str], set[tuple[str, ...]]] = {}
    for number, versions in enumerate(families(run)):
        for it in (it for story in versions for it in story.propositions if versions[1:]):
            tags.setdefault((number, it.id), set()).add(it.tags)
    if tagged := [own for own in tags.values() if any(own)]:
        swapped = sum(len(own) > 1 for own in tagged)
        yield (
            "Content was counterbalanced. A story's versions told the same events, and "
            f"{swapped:,} of the {len(tagged):,} tagged events had one tag in one version and "
            "another in the other. Each version had its own chains."
            if swapped
            else "A story's versions told the same events, with the same tags."
        )
    if any(not own[1:] and own[0].propositions for own in families(run)) and run.primary:
        subject = "In a story with one version, content" if tagged else "Content"
        yield f"{subject} was not counterbalanced: each event had the same tags in every chain."


def settings(run: ChainRun, experiment: str) -> dict[str, str]:
    design = run.chains[experiment]
    return {
        "Task": "selection" if design.selects else "retelling",
        "Stories": w.capital(
            stories_of(design).replace("each of the ", "").replace("each of ", "")
        ),
        "For each text and condition": extent(run, experiment, design),
        "Measures": w.listed(map(run.label, design.measures)),
    }


def story_table(run: ChainRun) -> Iterator[Table]:
    stories = list({it.name: it for own in families(run) for it in own}.values())
    counts = [Counter(t for it in own.propositions for t in it.tags or [""]) for own in stories]
    tags = sorted({tag for own in counts for tag in own}, key=lambda it: (not it, it))
    rows = [
        {
            "story": story,
            "tags": ", ".join(
                f"{own[it]:,} {run.label(it) or 'untagged'}" for it in tags if own[it]
            ),
            "words": None if story.text == MISSING_TEXT else len(story.text.split()),
            "propositions": len(story.propositions) or None,
            "episodes": len({it.episode for it in story.propositions} - {""}) or None,
            "simulated": False,
        }
        for story, own in zip(stories, counts, strict=True)
    ]
    several = any(len(it.tags) > 1 for story in stories for it in story.propositions)
    yield tabulate(
        "methods-stories",
        "The stories",
        rows,
        {"Story": lambda row: run.relabelled(row["story"].name), "Content": text("tags")},
        {w.capital(it): shown(it, w.count) for it in ("words", "propositions", "episodes")},
        "Each version of a story has a row." * any(own[1:] for own in families(run)),
        "A proposition with several tags is counted under each." * several,
    )


def stimuli(run: ChainRun) -> Iterator[Stimulus | Table]:
    stories = {it.name: it for own in families(run) for it in own}.values()
    yield from (Stimulus("Stories", run.relabelled(it.name), it.text) for it in stories)
    yield tabulate(
        "propositions",
        "The propositions of each story",
        [
            {"story": run.relabelled(story.name), "simulated": False}
            | {"id": it.id, "text": it.text, "episode": it.episode}
            | {"tags": ", ".join(map(run.label, it.tags))}
            for story in stories
            for it in story.propositions
        ],
        {"Story": text("story"), "ID": text("id"), "Proposition": text("text")}
        | {"Tags": text("tags"), "Episode": text("episode")},
        {},
        headings=1,
    )


def versions_of(experiment: ChainExperiment) -> list[tuple[str, ...]]:
    """For each story, the names of its versions; one name if it has none."""
    families: dict[str, list[str]] = {}
    for story in experiment.stories:
        families.setdefault(experiment.families.get(story, story), []).append(story)
    return list(map(tuple, families.values()))


def stories_of(experiment: ChainExperiment) -> str:
    """Such as "each of the 2 versions of 4 stories"."""
    if experiment.stories == (NO_STORY,):
        return "a start from a prompt alone"
    sizes = [len(versions) for versions in versions_of(experiment)]
    stories = f"{len(sizes):,} stories" if sizes[1:] else "one story"
    if max(sizes) == 1:
        return f"each of {stories}" if sizes[1:] else stories
    if min(sizes) == max(sizes):
        return f"each of the {sizes[0]} versions of {stories}"
    return f"each version of {stories} ({sum(sizes):,} texts in all)"


def analysis(run: ChainRun) -> Iterator[str]:
    if not run.primary:
        return
    settings = run.study.analysis
    covariates = w.listed(["its kind of content", "story", *map(run.label, settings.covariates)])
    test = TESTS[settings.primary_method].format(covariates=covariates)
    yield f"Hypotheses on content were tested by {test}."
    if settings.primary_method == "propositions":
        yield from permutations(run)
    for (coder, method), rows in grouped(run.cell_tests, "coder", "method").items():
        where = w.listed(f"“{run.label(row['experiment'])}”" for row in rows)
        if not run.rows("coders", coder=coder, source="matching"):
            how = ", as corrected by people's sample" * (method == "corrected")
            yield f"In {where}, the tests used the codes of {coder_name(run, coder)}{how}."
    for own in grouped(run.primary, "experiment", "contrast").values():
        if rule := run.overlap(own[0]):
            title = run.title(own[0])
            yield f"In “{title}”, a proposition with tags of both sides {OVERLAPS[rule]}."
    yield from limits(run)
    companions = [it for row in run.cell_tests for it in run.companions(row) if it["p"] is not None]
    beside = {it["method"] for it in companions}
    if others := [TESTS[it] for it in TESTS if it in beside - {settings.primary_method}]:
        listed = "; ".join([*others[:-1], "and " * bool(others[1:]) + others[-1]])
        yield f"For comparison, the supplement gives {listed.format(covariates=covariates)}."
    if any(map(run.uncorrected, companions)):
        yield "The tests that are given for comparison used the uncorrected codes."
    if settings.primary_method != "propositions" and "propositions" in beside:
        yield from permutations(run)
    if "paper" in {*beside, settings.primary_method}:
        yield (
            "The mixed model counts every step of a chain as new evidence, so its intervals are "
            "too narrow and its p-values too small."
        )


def limits(run: ChainRun) -> Iterator[str]:
    """The further checks that a conclusion had to pass."""
    covariates = w.listed(map(run.label, run.study.analysis.covariates), joint="or")
    yield (
        "A result was inconclusive if something else in the stories could explain it"
        + (f", such as the propositions' {covariates}." if covariates else ".")
    )
    if any(len(versions_of(design)) > 1 for design in run.chains.values()):
        yield "We claim an effect across stories only where the t test over stories agreed."
    if any(row["bound_low"] != row["bound_high"] for row in run.primary):
        yield (
            "Where codes were missing, the interval and the conclusion allowed for the worst case "
            f"({BOUNDS})."
        )


def permutations(run: ChainRun) -> Iterator[str]:
    """What the permutation test rearranged, which is another thing where stories have versions."""
    tested = {row["experiment"] for row in run.primary}
    sizes = {len(it) > 1 for name in tested for it in versions_of(run.chains[name])}
    yield "For the permutation test, each proposition was averaged over chains and steps."
    if sizes == {False}:
        yield f"{w.capital(SHUFFLED)}."
    else:
        yield f"Where a story had versions, {PAIRED}. For any other proposition, {SHUFFLED}."
    yield "The error included the variance between chains, and p comes from the rearrangements."
    yield (
        "The statistic t is the estimate over its standard error. With few chains, their variance "
        "is uncertain, so a large t can come with a p-value above that of a table of t."
    )
    yield "The interval was widened to cover half a proposition more that is always or never kept."
