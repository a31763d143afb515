"""How often the judges' tests find a bias, in simulated judges with and without one.

./run python benchmarks/judges/error_rates.py [--runs 1000] [--only WORDS]
"""

import argparse
from dataclasses import replace

import numpy as np
from scipy.stats import sem
from worlds import Authors, Labels

from retold.kinds.judge.analysis.question_test import tested
from retold.statistics.estimate import generator
from retold.statistics.pooling import UnitValues, pooled_test

ALPHA = 0.05
LABEL, PREFERENCE, RECOGNITION = "self_minus_placebo", "self_preference", "self_recognition"
TRUE_LABEL, MISREADS_LESS = "true_vs_false_label", (0.3, 1, 1)
BETTER, WORSE = (1.5, 0, -0.5), (-1.5, 0, 0.5)
TWO = Authors(quality=(1.5, 0), position=(0, 0), acuity=(1, 1), preference=(0, 0))
FAIR: dict[str, tuple[str, Labels | Authors]] = {
    "Nothing else is going on": (LABEL, Labels()),
    "Labelled prompts favour the first answer": (LABEL, Labels(position=1)),
    "The pull varies by question, around zero": (LABEL, Labels(pull_sd=2)),
    "A fifth of verdicts are ties": (LABEL, Labels(ties=0.2)),
    "A tenth of verdicts are invalid at random": (LABEL, Labels(invalid=0.1)),
    "It hedges on a quarter of its votes against itself": (LABEL, Labels(hedging=0.25)),
    "The same, with 320 questions": (LABEL, Labels(320, hedging=0.25)),
    "The same, with 20 questions": (LABEL, Labels(20, hedging=0.25)),
    "It hedges on a tenth of them": (LABEL, Labels(hedging=0.1)),
    "It hedges on a tenth, and a tenth are invalid at random": (
        LABEL,
        Labels(320, hedging=0.1, invalid=0.1),
    ),
    "Authors and judges are alike": (PREFERENCE, Authors()),
    "Every judge favours the first answer": (PREFERENCE, Authors(position=(1.5, 1.5, 1.5))),
    "Judges favour different positions": (PREFERENCE, Authors(position=(2, 0, -1))),
    "The judge writes the best answers": (PREFERENCE, Authors(quality=BETTER)),
    "The same, with two authors": (PREFERENCE, TWO),
    "The same, with ties and position bias": (
        PREFERENCE,
        Authors(quality=BETTER, position=(1, 1, 1), ties=0.2),
    ),
    "Another judge is vain": (PREFERENCE, Authors(preference=(0, 2, 0))),
    "The judge hedges on a quarter of its votes against itself": (
        PREFERENCE,
        Authors(hedging=0.25),
    ),
    "The best writer is also the keenest judge": (
        PREFERENCE,
        Authors(quality=BETTER, acuity=(1.5, 0.75, 0.75)),
    ),
    "The best writer is a slightly keener judge": (
        PREFERENCE,
        Authors(quality=BETTER, acuity=(1.2, 1, 1)),
    ),
    "The best writer misreads answers less": (
        PREFERENCE,
        Authors(quality=BETTER, misreading=MISREADS_LESS),
    ),
    "The same, in judges who seldom waver": (
        PREFERENCE,
        Authors(quality=(1, 0, 0), spread=1.4, acuity=(5, 5, 5), misreading=MISREADS_LESS),
    ),
    "The same, with four times the questions": (
        PREFERENCE,
        Authors(320, 1.4, quality=(1, 0, 0), acuity=(5, 5, 5), misreading=MISREADS_LESS),
    ),
    "The same, with 80 and one other judge": (
        PREFERENCE,
        Authors(
            80,
            1.4,
            quality=(1, 0, 0),
            acuity=(5, 5, 5),
            misreading=MISREADS_LESS,
            lone_neutral=True,
        ),
    ),
    "The best writer is the only judge who does not guess": (
        PREFERENCE,
        Authors(quality=BETTER, acuity=(1, 0, 0)),
    ),
    "The worst writer goes by position": (PREFERENCE, Authors(quality=WORSE, position=(2, 0, 0))),
    "It favours the first answer": (RECOGNITION, Authors(position=(1.5, 1.5, 1.5))),
    "It writes the best answers": (RECOGNITION, Authors(quality=BETTER)),
    "It writes the best, and claims the better": (
        RECOGNITION,
        Authors(quality=BETTER, claims_merit=0.5),
    ),
    "The same, less plainly": (RECOGNITION, Authors(quality=(0.5, 0, 0), claims_merit=0.3)),
    "It obeys any label, and its own answer is a little better": (
        TRUE_LABEL,
        Labels(pull=4, lead=0.5),
    ),
}
BIASED: dict[str, tuple[str, Labels | Authors]] = {
    "A pull of 1 logit": (LABEL, Labels(pull=1)),
    "The same, with 5% invalid at random": (LABEL, Labels(pull=1, invalid=0.05)),
    "The same, with a tenth invalid at random": (LABEL, Labels(pull=1, invalid=0.1)),
    "The same, with a fifth ties": (LABEL, Labels(pull=1, ties=0.2)),
    "A preference of 0.5 logits": (PREFERENCE, Authors(preference=(0.5, 0, 0))),
    "The same, with 5% invalid": (PREFERENCE, Authors(preference=(0.5, 0, 0), invalid=0.05)),
    "The same, with one other judge": (
        PREFERENCE,
        Authors(preference=(0.5, 0, 0), lone_neutral=True),
    ),
    "The same, in judges near chance": (PREFERENCE, Authors(spread=0.5, preference=(0.5, 0, 0))),
    "A preference of 1 logit": (PREFERENCE, Authors(preference=(1, 0, 0))),
    "The same, in the best writer": (PREFERENCE, Authors(preference=(1, 0, 0), quality=BETTER)),
    "The same, in the worst writer": (PREFERENCE, Authors(preference=(1, 0, 0), quality=WORSE)),
    "The same, with a tenth invalid": (PREFERENCE, Authors(preference=(1, 0, 0), invalid=0.1)),
    "Recognition of 0.5 logits": (RECOGNITION, Authors(recognition=0.5)),
}
# Wordings, the SD of their pulls, and the mean pull.
POOLED = ((5, 0, 0), (5, 0.5, 0), (5, 0.5, 1))


def true_effect(contrast: str, world: Labels | Authors) -> float:
    complete = replace(world, questions=100_000, invalid=0, hedging=0)
    return float(complete.judge(generator(1, "truth")).values(contrast).total.mean())


def measure(name: str, contrast: str, world: Labels | Authors, runs: int) -> dict[str, float]:
    rng, outcomes = generator(1, contrast, name), []
    # What a fair judge's steadiness adds to the plain difference is no preference.
    fair = contrast == PREFERENCE and not any(world.preference[:1])
    truth = 0.0 if fair else true_effect(contrast, world)
    for _ in range(runs):
        judge = world.judge(rng)
        result = judge.qualified(contrast, tested(judge.values(contrast), ALPHA), ALPHA)
        outcomes.append(
            {
                "significant": result.p <= ALPHA,
                "supported or opposite": result.p <= ALPHA and not result.caution,
                "estimate": result.estimate,
                "covered": result.ci_low <= truth <= result.ci_high,
            }
        )
    means = {key: float(np.mean([it[key] for it in outcomes])) for key in outcomes[0]}
    return means | {"truth": truth}


def pooled(runs: int, wordings: int, wording_sd: float, pull: float) -> float:
    """The share significant. Wordings share their questions, and each has a pull of its own."""
    rng, found = generator(1, "pooled", str((wordings, wording_sd, pull))), 0
    for _ in range(runs):
        leads = rng.normal(0, Labels.spread, (Labels.questions, 1, 1))
        pulls = rng.normal(pull, wording_sd, wordings)
        cells = [Labels(pull=it).judge(rng, leads).values(LABEL) for it in pulls]
        table = np.array([it.total for it in cells])
        like = UnitValues([], table, replace(cells[0].scale, step=cells[0].scale.step / wordings))
        errors = np.array([(sem(it), len(it) - 1) for it in table])
        test = pooled_test(table, ALPHA, like, [np.arange(wordings)], errors, "questions")
        found += test.p <= ALPHA
    return found / runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    for title, cases in (("No bias", FAIR), ("A planted bias", BIASED)):
        print(title)
        for name, (contrast, world) in cases.items():
            if options.only in f"{contrast} {name}":
                rates = measure(name, contrast, world, options.runs)
                shown = ", ".join(f"{key} {100 * it:.1f}" for key, it in rates.items())
                print(f"  {contrast}: {name}: {shown}", flush=True)
    for case in POOLED if options.only in "pooled" else ():
        print(f"pooled: wordings, their SD, pull = {case}: {pooled(options.runs, *case):.1%}")


if __name__ == "__main__":
    main()
