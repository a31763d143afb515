"""The methods text on a chain's design, materials and tests."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.report.coding_text import coder_name
from retold.kinds.chain.report.lookups import ChainRun
from retold.kinds.chain.report.references import ACERBI, STUDENTISED
from retold.report import wording as w
from retold.report.lookups import grouped
from retold.report.methods import conditions_of
from retold.report.references import BOUNDS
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
# Past this many stories, only their totals are given.
STORIES_DESCRIBED = 8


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
            f"{conditions_of(run, experiment.conditions)}; {experiment.each_step}."
        )
        if experiment.strip_wrappers:
            yield "A reply's opening remark or closing offer was cut before it was passed on."
        elif not experiment.selects and any(it.template for it in experiment.conditions):
            yield "Each reply was passed on whole, with any opening remark or closing offer."
    # A story's versions go together, and count as one story, as they do in the results.
    families: dict[tuple[str, ...], None] = {}
    for experiment in run.chains.values():
        families |= dict.fromkeys(versions_of(experiment))
    if any(len(versions) > 1 for versions in families):
        yield "A story's versions told the same events, whose tags could differ between them."
    if len(families) > STORIES_DESCRIBED:
        texts = [run.study.stories[name] for name in dict.fromkeys(chain(*families))]
        versions = f", in their {len(texts):,} versions," if len(texts) > len(families) else ""
        yield f"Together, the {len(families):,} stories{versions} had {made_of(run, texts)}."
        return
    for names in families:
        sizes = ({"name": it, "size": made_of(run, [run.study.stories[it]])} for it in names)
        for (size,), own in grouped(sizes, "size").items():
            quoted = w.listed(f"“{run.label(it['name'])}”" for it in own)
            subject = "story" if len(names) == 1 else "versions" if own[1:] else "version"
            yield f"The {subject} {quoted} {'each had' if own[1:] else 'had'} {size}."


def versions_of(experiment: ChainExperiment) -> list[tuple[str, ...]]:
    """For each story, the names of its versions; one name if it has none."""
    families: dict[str, list[str]] = {}
    for story in experiment.stories:
        families.setdefault(experiment.families.get(story, story), []).append(story)
    return list(map(tuple, families.values()))


def stories_of(experiment: ChainExperiment) -> str:
    """Such as "each of the 2 versions of 4 stories"."""
    sizes = [len(versions) for versions in versions_of(experiment)]
    stories = f"{len(sizes):,} stories" if sizes[1:] else "one story"
    if max(sizes) == 1:
        return f"each of {stories}" if sizes[1:] else stories
    if min(sizes) == max(sizes):
        return f"each of the {sizes[0]} versions of {stories}"
    return f"each version of {stories} ({sum(sizes):,} texts in all)"


def made_of(run: ChainRun, stories: list[Story]) -> str:
    words = w.counted(sum(len(story.text.split()) for story in stories), "word")
    listed = [(story.name, it) for story in stories for it in story.propositions]
    if not listed:
        return words
    tags = Counter(tag for _, it in listed for tag in it.tags or ["untagged"])
    episodes = {(story, it.episode) for story, it in listed if it.episode}
    return (
        f"{words} and {w.counted(len(listed), 'proposition')} "
        f"({', '.join(f'{count:,} {run.label(tag)}' for tag, count in sorted(tags.items()))})"
        + ", some with several tags" * (tags.total() > len(listed))
        + f", with {w.counted(len(episodes), 'episode')} declared" * bool(episodes)
    )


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
        yield f"For comparison, we also used {'; and '.join(others).format(covariates=covariates)}."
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
    yield "The interval was widened to cover half a proposition more that is always or never kept."
