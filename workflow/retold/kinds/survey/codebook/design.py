"""How a survey's replies are coded."""

from msgspec import Struct

from retold.study.records import Study

# In the column `read_by`: the study's coder, and the fixed rules.
LLM, RULES = "llm", "rules"


class RecordedCode(Struct, frozen=True, array_like=True):
    item: str
    version: str
    repeat: int
    turn: str
    label: str


class RecordedCodes(Struct, frozen=True):
    """One coder's codes of one recorded model's replies."""

    coder: str
    model: str
    human: bool
    codes: tuple[RecordedCode, ...]


class Coding(Struct, frozen=True):
    # The prompt of the study's llm coder. Blank if that has nothing to read here.
    template: str = ""
    # Whether it is also given the closed answers that the rules could not read.
    reads_invalid: bool = False
    # Whether the coder and people see the item's text beside an open answer.
    shows_question: bool = False
    # Of several for one model, the first model and the first person count.
    recorded: tuple[RecordedCodes, ...] = ()

    def of(self, model: str, human: bool) -> list[RecordedCodes]:
        return [it for it in self.recorded if (it.model, it.human) == (model, human)]


def registered(coding: Coding, study: Study) -> str:
    """For the preregistration."""
    called = study.coder.models if coding.template else ()
    coders = dict.fromkeys((*called, *(it.coder for it in coding.recorded)))
    which = "Replies that the rules cannot read, and any open" if coding.reads_invalid else "Open"
    planned = f"People make {study.analysis.decisions} decisions."
    if study.analysis.decisions == "as_advised":
        planned = "People go on until retold advises no more, by the standard errors alone."
    elif not study.analysis.decisions:
        planned = "People's first sample that is large enough for a check decides."
    return (
        f"{which} answers are coded by {', '.join(coders) or 'their table'}. People's blind codes "
        "of a random sample correct a model's codes before the test, and until then a significant "
        f"result is unchecked. {planned} The result of any further sample is exploratory."
    )
