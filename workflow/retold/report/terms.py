"""Explains each term under the passage of the page that first uses it."""

import re
from collections.abc import Mapping

from markupsafe import Markup

# A template ends a passage with this. Escaping keeps it out of anybody's own text.
PASSAGE_END = "<!--terms-->"
NOT_PROSE = re.compile(r"<(script|code|pre)\b.*?</\1>|<[^>]*>", re.DOTALL)
TERMS = {
    "supported": "The difference has the predicted sign, and neither chance nor anything else that "
    "retold checks for explains it.",
    "not supported": "Chance could explain the difference. This does not show that there is none.",
    "not estimable": "The data allow no test: nothing varies, or there is too little to compare.",
    "unchecked": "The test is passed, but no person has checked the automatic codes behind it. So "
    "there is no conclusion yet.",
    "inconclusive": "The test is passed, but something other than the hypothesis could explain "
    "that. So there is no conclusion.",
    "provisional": "It rests on an automatic coder that no person has checked, so it may change.",
    "exploratory": "Not fixed before the data were seen. It suggests what to test next, and "
    "confirms nothing.",
    "confirmatory": "Fixed in the preregistration, before the data were seen.",
    "percentage point": "The gap between two percentages: 60% against 45% is 15 points.",
    "condition": "One model with one prompt and one choice of any other settings.",
    "contrast": "One comparison that the config asks for, such as negative against positive.",
    "interval": "The confidence interval: the true differences that fit the data. It is not "
    "adjusted for the number of tests.",
    "adjusted p": "The two-sided p, raised by Holm's method to allow for the number of tests in "
    "the experiment.",
    "equivalence test": "A test of whether the effect is smaller, either way, than the "
    "smallest_effect in the config.",
    "singular fit": "The mixed model estimated one of its variances as zero, which is common "
    "with few data. Its estimate stands, but its p is less reliable.",
    "log odds": "The scale of a logistic model. Zero is no difference, and 0.7 doubles the odds.",
    "lock": "The preregistration that retold keeps: a frozen copy of the plan.",
    "amendment": "A change to the plan after it was locked, recorded with its reason.",
    "fingerprint": "A code (a SHA-256 digest) computed from the plan. Any change gives another.",
    "token": "The unit in which models count text and charge for it: about ¾ of an English word.",
    "seed": "The number that fixes every random choice, so that the analysis can be repeated.",
}


class Glossary:
    """Passages must be given in the order of the page."""

    def __init__(self, terms: Mapping[str, str]) -> None:
        self.unexplained = dict(terms)

    def explained(self, html: str) -> Markup:
        return Markup("".join(it + self._terms_of(it) for it in str(html).split(PASSAGE_END)))

    def _terms_of(self, passage: str) -> str:
        prose = NOT_PROSE.sub(" ", passage.replace("<wbr>", "")).lower()
        places = {
            term: match.start()
            for term in self.unexplained
            if term.lower() in prose
            and (match := re.search(rf"(?<!not )\b{re.escape(term.lower())}s?\b", prose))
        }
        entry = Markup("<div><dt>{}</dt> <dd>{}</dd></div>")
        entries = [
            entry.format(it, self.unexplained.pop(it))
            for it in sorted(places, key=places.__getitem__)
        ]
        return f'<dl class="terms" aria-label="Terms">{"".join(entries)}</dl>' if entries else ""
