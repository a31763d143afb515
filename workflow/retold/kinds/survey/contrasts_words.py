"""A contrast in words, for the preregistration and the report."""

from collections.abc import Callable
from typing import NamedTuple

from retold.kinds.survey.contrasts import Term
from retold.kinds.survey.contrasts_layout import Layout
from retold.kinds.survey.design import FIRST, VERSION, SurveyExperiment
from retold.study.analysis import Analysis

# For a factor that is no column of the sheet: a preposition, and how to name some of its levels.
PHRASES = {
    "model": ("for", "{}"),
    "prompt": ("with", "the prompt {}"),
    "persona": ("with", "the persona {}"),
    "temperature": ("at", "temperature {}"),
    "turn": ("at", "the turn {}"),
    "measure": ("on", "the measure {}"),
    "scale": ("on", "the scale {}"),
}
# An option's text that is longer than this is left to the list of materials.
LONGEST_OPTION = 60


class Phrases(NamedTuple):
    layout: Layout
    ranked: bool
    # The user's own label for a name.
    label: Callable[[str], str] = str

    def named(self, factor: str, levels: tuple[str, ...]) -> str:
        """Such as "the gain version", or "the high stakes condition"."""
        names, plural = list(map(self.label, levels)), "s" * (len(levels) > 1)
        if factor in PHRASES:
            plain = factor in ("model", "temperature")
            return PHRASES[factor][1].format(
                " and ".join(it if plain else f"“{it}”" for it in names)
            )
        noun = VERSION if factor == VERSION else f"{self.label(factor)} condition"
        return f"the {' and '.join(names)} {noun}{plural}"

    def at(self, factor: str, levels: tuple[str, ...]) -> str:
        return f"{PHRASES.get(factor, ('in',))[0]} {self.named(factor, levels)}"

    def sides(self, term: Term) -> list[str]:
        return [self.at(term.factor, it) for it in term.sides]

    @property
    def counted(self) -> str:
        """The choices or codes that count, with an option's own words if all items share them."""
        layout, names = self.layout, []
        for label in layout.contrast.outcome:
            at = layout.answer.labels.index(label)
            texts = {"".join(it.options[at : at + 1]).rstrip(".") for it in layout.wordings}
            text = texts.pop() if len(texts) == 1 and layout.answers_item else ""
            if 0 < len(text) <= LONGEST_OPTION:
                names.append(f"“{text}”")
            else:
                names.append(f"option {label}" if len(label) == 1 else f"“{self.label(label)}”")
        return " or ".join(names)

    @property
    def example(self) -> str:
        """A sentence on a counted option whose words differ from item to item, if there is one."""
        layout, first = self.layout, self.layout.wordings[0]
        options = dict(zip(layout.answer.labels, first.options, strict=False))
        for label in layout.contrast.outcome if layout.answers_item else ():
            if label in options and f"option {label}" in self.counted:
                return (
                    f"Option {label} is the sheet's, wherever it was shown: for “{first.item}” it "
                    f"is “{options[label].rstrip('.')}”."
                )
        return ""

    @property
    def quantity(self) -> str:
        """Such as "the share of correct answers"."""
        layout, about = self.layout, self.about
        if layout.by_key:
            return "the share of correct answers"
        if layout.answer.form == "codebook":
            return f"the share of replies coded {self.counted}"
        if layout.binary:
            return f"the share of answers{about} that chose {self.counted}"
        if self.ranked:
            return f"the answer's percentile{about} within its item"
        scored = layout.answers_item and any(it.scale or it.reversed for it in layout.wordings)
        return f"the mean {'score' if scored else layout.answer.form}{about}"

    @property
    def event(self) -> str:
        """What a share counts, such as "answers were correct"."""
        if self.layout.by_key:
            return "answers were correct"
        if self.layout.answer.form == "codebook":
            return f"replies were coded {self.counted}"
        return f"{self.counted} was chosen{self.about}"

    @property
    def about(self) -> str:
        """Which later question or measure is meant, after a space. Blank for the item itself."""
        contrast = self.layout.contrast
        name = contrast.measure or ("" if self.layout.answers_item else contrast.turn)
        return f" for “{self.label(name)}”" if name not in ("", FIRST) else ""

    @property
    def setting(self) -> str:
        """What narrows the answers that count, after a space. Blank if nothing does."""
        contrast = self.layout.contrast
        narrowed = [*contrast.where]
        if contrast.turn != FIRST and self.layout.answers_item:
            narrowed.append(("turn", (contrast.turn,)))
        if contrast.against is not None and contrast.focal:
            narrowed.append((contrast.factor, contrast.focal))
        return "".join(f" {self.at(*it)}" for it in narrowed)

    @property
    def outcome(self) -> str:
        return self.quantity + self.setting

    @property
    def value(self) -> str:
        """What a level is set against."""
        against = self.layout.contrast.against or 0
        return f"{100 * against:g}%" if self.layout.binary else f"{against:g}".replace("-", "−")

    @property
    def steps(self) -> str:
        ((factor, levels),) = self.layout.contrast.trend
        return f"each step of {self.label(factor)} ({', '.join(map(self.label, levels))})"

    @property
    def effect(self) -> str:
        """Of an interaction: what differs between the levels of its last factor."""
        *terms, _ = self.layout.terms
        names = [
            f"{self.label(it.factor)} ({' minus '.join(self.label(own) for (own,) in it.sides)})"
            for it in terms
        ]
        what = "interaction" if terms[1:] else "effect"
        return f"the {what} of {' and '.join(names)} on {self.outcome}"

    @property
    def definition(self) -> str:
        """What the estimate is, as a noun phrase."""
        contrast = self.layout.contrast
        if contrast.against is not None:
            return f"{self.outcome}, minus {self.value}"
        if contrast.trend:
            return f"the linear change in {self.outcome} with {self.steps}"
        one, other = self.sides(self.layout.terms[-1])
        return f"{self.effect if contrast.interaction else self.outcome} {one}, minus that {other}"


def registered(design: SurveyExperiment, key: str, analysis: Analysis) -> tuple[str, str]:
    """For the preregistration: what the contrast estimates, and how it will be tested."""
    layout = Layout(design, design.contrasts[key])
    count = len(layout.items)
    if layout.method == "repeats":
        items = "one item" + " for each level" * bool(layout.between)
        which = "those items" if layout.between else "that item"
        test = (
            f"It has {items}, so a test over the repeats decides, and the claim is about {which} "
            "alone."
        )
    else:
        kind = "Welch's t test" if layout.between else "A t test"
        test = (
            f"{kind} over its {count} items decides, crossed with people, respondents or "
            "conversations wherever each answers several."
        )
    if layout.binary and layout.contrast.interaction:
        test += " A significant result is inconclusive unless it holds in log odds too."
    return Phrases(layout, layout.is_ranked(analysis)).definition, test
