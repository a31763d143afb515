"""Turns replies that retold 0.1.0 and 0.2.0 stored into today's, as they are read.

Those releases did not store what a reply passed on, so it is worked out here by their own rules.
"""

import re

from msgspec.structs import replace

from retold.answers.refusals import assess_retelling
from retold.calls.reading import KEPT_AS_PASSED_ON, NO_LONGER_WHOLE, read_anew
from retold.calls.records import Message, PassedOn, PlannedCall, Reply, ReplySource, StoredCall
from retold.calls.store import FORMAT_OF_TURNS

# Its texts may hold reasoning, which must not be passed on any further.
FIRST_FORMAT = 1
FOLLOWS_FIRST_READING = (
    "This call was built on an earlier reply as it was first read, with its reasoning or markers, "
    "so it may carry content from them. It is used as it is, and never drawn again. To leave it "
    "out, set it aside in resources/exclusions.csv."
)
ENDED_AT_FIRST = "an earlier retold took it for a refusal"
# A prompt holds at most this many earlier replies, as a judge's holds two answers.
REPLIES_IN_A_PROMPT = 2
PLACES_TRIED = 20

# The rule of retold 0.1.0. A chain that it ended has no later steps in the store.
LONGEST_REFUSAL = 400
SORRY = r"(?:I'm|I am) (?:\w+ )?(?:sorry|afraid)|I apologi[sz]e|sorry|unfortunately|as an AI[\w ]*"
CANNOT = r"I can ?not|I can't|I won't|I will not|(?:I'm|I am) (?:unable|not able) to"
TASK = r"help (?:you )?with|assist|comply|fulfil|provide|summari[sz]e|retell|continue with|do that"
REFUSAL = re.compile(rf"(?:(?:{SORRY})[,.]? (?:but )?)?(?:{CANNOT}) (?:{TASK})", re.IGNORECASE)


def declined_at_first(text: str) -> bool:
    return len(text) <= LONGEST_REFUSAL and bool(REFUSAL.match(text.replace("’", "'")))


class Upgrading:
    """The replies of one unit, such as a chain. A call that was built on the first reading of an
    earlier reply is used as it stands, since drawing it again would replace a paid reply."""

    def __init__(self, replies: ReplySource) -> None:
        self._replies = replies
        self._changes: list[tuple[str, str]] = []
        self._follows = False

    def has(self, ask: PlannedCall) -> bool:
        return self._replies.has(ask)

    async def ask(self, ask: PlannedCall) -> StoredCall:
        if self._changes and (
            earlier := next(filter(self._replies.has, self._as_first_read(ask)), None)
        ):
            ask, self._follows = earlier, True
        stored = await self._replies.ask(ask)
        if stored.format < FORMAT_OF_TURNS and ask.task.has_children:
            stored = self._with_passed_on(ask, stored)
        if self._follows and not stored.reply.changed:
            return replace(stored, reply=replace(stored.reply, changed=FOLLOWS_FIRST_READING))
        return stored

    def _with_passed_on(self, ask: PlannedCall, stored: StoredCall) -> StoredCall:
        first = reply = stored.reply
        if first.changed == KEPT_AS_PASSED_ON:
            today = read_anew(stored).reply
            reply = today if today.status != "ok" or stored.format == FIRST_FORMAT else first
        # A selection is never quoted in a later prompt.
        if reply.status == "ok" and reply.text != first.text and not ask.task.answer_format:
            self._changes.append((reply.text, first.text))
        if reply.status != "ok" or ask.task.role != "retelling":
            return replace(stored, reply=reply)
        declined = declined_at_first(first.text) if stored.format == FIRST_FORMAT else None
        reply, passed_on = _retelling(reply, getattr(ask.task, "text"), declined)  # noqa: B009
        return replace(stored, reply=reply, passed_on=passed_on)

    def _as_first_read(self, ask: PlannedCall) -> list[PlannedCall]:
        *opening, last = ask.messages
        prompts = [last.content]
        for now, before in self._changes[-REPLIES_IN_A_PROMPT:]:
            prompts += [other for it in prompts for other in _swapped(it, now, before)]
        return [replace(ask, messages=(*opening, Message(last.role, it))) for it in prompts[1:]]


def _retelling(reply: Reply, source: str, declined: bool | None) -> tuple[Reply, PassedOn]:
    """`declined` is whether retold 0.1.0 took it for a refusal, if that release stored it."""
    if assess_retelling(reply.text, source) == "refusal":
        changed = NO_LONGER_WHOLE if declined is False else reply.changed
        return replace(reply, changed=changed), {"refusal": True}
    if declined and not declined_at_first(source):
        return reply, {"problem": ENDED_AT_FIRST}
    # Its patterns are slow to compile, and few studies need them.
    from retold.migrations.first_wrappers import unwrapped_at_first

    # A coder is sent what today's rule finds inside it, since no release stored that.
    return reply, {"unwrapped": unwrapped_at_first(reply.text, source), "for_coders": None}


def _swapped(prompt: str, now: str, before: str) -> list[str]:
    """The text may also occur in the template, so each place is tried as well as all at once."""
    pieces = prompt.split(now)
    places = range(max(1, len(pieces) - PLACES_TRIED), len(pieces))
    singly = [now.join(pieces[:at]) + before + now.join(pieces[at:]) for at in places]
    return [before.join(pieces), *singly] if len(pieces) > 2 else singly
