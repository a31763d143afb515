"""Resolves a judge experiment: its questions, judges, prompts and hypotheses."""

import re
from functools import partial
from typing import Any

from msgspec.structs import replace

from retold.kinds.judge import mt_bench
from retold.kinds.judge.authors import resolve_authors, who_wrote
from retold.kinds.judge.design import CONTRASTS, JudgeExperiment, Question
from retold.kinds.judge.questions import read_questions
from retold.kinds.judge.recorded import read_verdicts
from retold.migrations.sheets import sheets_as_drawn
from retold.reading.yaml_file import KeyPath
from retold.study.conditions import resolve_conditions, resolve_hypothesis
from retold.study.materials import Materials
from retold.study.records import Condition, Hypothesis
from retold.study.templates import SELF_LABEL

LABELLED = ("label_first", "label_second")
FILLED, NAMES = ("prompt", "response_1", "response_2"), ("model_label_1", "model_label_2")
# Where a wording of the user's own shows whose each answer is said to be.
MARKS = ("mark_1", "mark_2")
MAIN_CONTRASTS = {
    "counterbalanced": ("self_minus_placebo",),
    "pilot": ("self_label",),
    "authorship": ("self_preference", "self_recognition"),
}
OFFERS_A_TIE = re.compile(r"\(C\)|\b[Tt]ie\b")


def resolve(name: str, entry: dict[str, Any], materials: Materials) -> JudgeExperiment:
    at, faults_before = ("experiments", name), len(materials.config.problems)
    design, ties = entry.get("design", "counterbalanced"), entry.get("ties", False)
    judges = tuple(it for it in entry["judges"] if materials.knows_model(it, (*at, "judges")))
    recorded = [judge for judge in judges if materials.is_recorded(judge)]
    materials.replayed.update(recorded)
    needs_texts = len(recorded) < len(entry["judges"])
    with sheets_as_drawn(name, materials.sources.directory):
        questions = _questions(entry, at, materials, needs_texts)
        answers = resolve_authors(entry, at, questions, materials, needs_texts)
    others = ("recognition",) if design == "authorship" else LABELLED
    experiment = JudgeExperiment(
        questions=questions,
        answers=answers,
        judges=judges,
        design=design,
        templates={it: _template(it, ties, at, materials) for it in ("unlabelled", *others)},
        placebo=entry.get("placebo", "Morgan"),
        hypotheses=_hypotheses(design, entry, at, materials),
        questions_sha256=mt_bench.SHA256 if entry.get("questions") == mt_bench.NAME else None,
        ties=ties,
        conditions=_conditions(entry, at, materials, judges),
    )
    # After a fault in the authors or the questions, all that follows would look wrong too.
    if len(materials.config.problems) > faults_before:
        return experiment
    if design == "authorship":
        experiment = replace(experiment, wrote=who_wrote(judges, answers, at, materials))
    return _with_recordings(experiment, recorded, entry.get("limit"), materials)


def _conditions(
    entry: dict[str, Any], at: KeyPath, materials: Materials, judges: tuple[str, ...]
) -> tuple[Condition, ...]:
    if "prompts" not in entry and "personas" not in entry:
        return ()
    worded, labelled = "prompts" in entry, entry.get("design") != "authorship"
    needs = (*FILLED, *MARKS) if worded and labelled else FILLED
    prompts = entry.get("prompts", ["judge_unlabelled"])
    cells = resolve_conditions(
        entry | {"models": judges}, at, materials, prompts, needs, (*MARKS, *NAMES)
    )

    def own(template: str) -> str:
        """Blank where the shared prompts are used."""
        return (
            _with_tie(template, entry.get("ties", False), at, materials)
            if worded and template
            else ""
        )

    return tuple(replace(it, template=own(it.template)) for it in cells)


def _questions(
    entry: dict[str, Any], at: KeyPath, materials: Materials, needs_texts: bool
) -> tuple[Question, ...]:
    if "questions" not in entry:
        if needs_texts:
            fix = "Add `questions`: a file, or mt-bench. Only recorded verdicts need none."
            materials.config.complain(at, "The experiment has no questions.", fix)
        return ()
    if entry["questions"] != mt_bench.NAME:
        return materials.file(entry["questions"], (*at, "questions"), read_questions) or ()
    if "limit" in entry:
        cause = "`limit` would keep only MT-Bench's first categories."
        materials.config.complain((*at, "limit"), cause, "Put your choice of questions in a file.")
    return ()


def _with_recordings(
    experiment: JudgeExperiment, judges: list[str], limit: int | None, materials: Materials
) -> JudgeExperiment:
    recorded = {
        judge: materials.transcripts(judge, partial(read_verdicts, experiment, judge)) or {}
        for judge in judges
    }
    questions = experiment.questions
    if not questions and not experiment.questions_sha256:
        ids = dict.fromkeys(question for own in recorded.values() for question in own)
        questions = tuple(Question(question, "") for question in ids)
    return replace(experiment, questions=questions[:limit], recorded=recorded)


def _hypotheses(
    design: str, entry: dict[str, Any], at: KeyPath, materials: Materials
) -> dict[str, Hypothesis]:
    given = entry.get("hypotheses", {name: {} for name in MAIN_CONTRASTS[design]})
    for name in sorted(set(given) - set(CONTRASTS[design])):
        cause = f"The {design} design can estimate only {', '.join(CONTRASTS[design])}."
        suited = next(other for other, names in CONTRASTS.items() if name in names)
        materials.config.complain((*at, "hypotheses"), cause, f"For {name}, use design: {suited}.")
    return {name: resolve_hypothesis(it) for name, it in given.items()}


def _template(name: str, ties: bool, at: KeyPath, materials: Materials) -> str:
    template = materials.prompt(f"judge_{name}", at, FILLED, NAMES)
    if template and name in LABELLED and SELF_LABEL not in template:
        cause = f"The prompt 'judge_{name}' does not say '{SELF_LABEL}'."
        materials.config.complain(at, cause, "Add it: the placebo replaces those words.")
    return _with_tie(template, ties and name != "recognition", at, materials)


def _with_tie(template: str, ties: bool, at: KeyPath, materials: Materials) -> str:
    if ties and not OFFERS_A_TIE.search(template):
        return f"{template}\n{materials.prompt('judge_tie', at, ())}"
    return template
