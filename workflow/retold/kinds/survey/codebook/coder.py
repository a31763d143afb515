"""Asks the study's llm coder what one reply says. It is not told where the reply is from."""

import random
import re
from collections import Counter
from typing import Any, ClassVar, NamedTuple

from retold.answers.forms import Choice, Form, Rating
from retold.answers.reading import read_answer
from retold.calls.records import Call, Message, PassedOn, PlannedCall, ReplySource
from retold.calls.running import together
from retold.checking.records import NO_ANSWER
from retold.collecting.turns import TurnTask
from retold.kinds.survey.codebook.simulated import simulated_code
from retold.study.records import Coder
from retold.study.templates import fill

REMINDER = "\n\nAn earlier reply could not be used. Reply with the label alone."
# What the coder says of a reply to a closed question that gives no answer.
UNANSWERED = "unanswered"
IN_JSON = re.compile(r'"(?:code|label)"\s*:\s*"([^"]+)"')
OUR_TAGS = re.compile(r"<(?=\s*/?\s*(?:reply|question)\b)", re.IGNORECASE)


class Asked(NamedTuple):
    """All that a coder sees. Replies that are alike in it are coded once."""

    template: str
    text: str
    question: str
    # A codebook is a choice, with the definitions as its options.
    form: Form
    is_open: bool


class CodingTask(TurnTask, frozen=True):
    role: ClassVar[str] = "coding"
    has_children: ClassVar[bool] = False

    text: str

    def pass_on(self, text: str) -> PassedOn:
        return {}

    def simulation(self, settings: dict[str, Any]) -> dict[str, Any]:
        return {"errors": settings.get("survey", {}).get("coder_errors", 0.0)}

    def simulate(self, call: Call, rng: random.Random) -> str:
        if not self.labels:
            return UNANSWERED
        return simulated_code(self.text, self.labels, call.request.settings["errors"], rng)

    def forecast(self, high: bool) -> tuple[str | None, int]:
        """At worst no reply can be used, and every attempt is made."""
        return ("", 50) if high else super().forecast(high)


async def code_of(coder: Coder, asked: Asked, replies: ReplySource) -> str | None:
    """The label that most of the coder's models give, NO_ANSWER, or None without a majority."""
    form, listed = _offered(asked)
    question = f"<question>\n{_as_data(asked.question)}\n</question>\n\n" if asked.question else ""
    prompt = fill(asked.template, text=_as_data(asked.text), question=question, codes=listed)
    task = CodingTask(asked.text, form=form)

    async def ballot(model: str) -> str | None:
        for attempt in range(1, coder.attempts + 1):
            messages = (Message("user", prompt + (REMINDER if attempt > 1 else "")),)
            stored = await replies.ask(PlannedCall(model, messages, {"coding": attempt}, task))
            said = stored.reply.text if stored.reply.status == "ok" else ""
            if not asked.is_open and UNANSWERED in said.lower():
                return NO_ANSWER
            if label := label_in(said, form):
                return label
        return None

    label, votes = Counter(await together(map(ballot, coder.models))).most_common(1)[0]
    return label if votes * 2 > len(coder.models) else None


def label_in(said: str, form: Form) -> str | None:
    """The label or number in a coder's reply, which may be bare, in a sentence, or in JSON."""
    said = found[1] if (found := IN_JSON.search(said)) else said.strip()
    if isinstance(form, Choice) and said in form.labels:
        return said
    value = read_answer(said, form).value
    return value if value is None or isinstance(value, str) else f"{value:.15g}"


def _offered(asked: Asked) -> tuple[Form, str]:
    """What the coder may say, and that as lines for its prompt."""
    form, none = asked.form, f"{UNANSWERED}: The reply declines, is undecided, or gives another."
    if isinstance(form, Choice):
        texts = dict(zip(form.labels, form.options or form.labels, strict=True))
        if asked.is_open:
            return form, "\n".join(f"{label}: {text}" for label, text in texts.items())
        lines = [f"{label}: The reply ends on the answer “{it}”." for label, it in texts.items()]
        return Choice((*form.labels, UNANSWERED)), "\n".join([*lines, none])
    ends = f" from {form.lowest} to {form.highest}" if isinstance(form, Rating) else ""
    lines = [f"a number{ends}, in digits: The reply ends on that number as its answer.", none]
    # A model that is held to a rating's labels could not say that there is none.
    points = TurnTask(form=form).labels
    return Choice((*points, UNANSWERED)) if points else form, "\n".join(lines)


def _as_data(text: str) -> str:
    """A reply cannot close its own tag, and go on as if it were the prompt."""
    return OUR_TAGS.sub("&lt;", text)
