"""What it means for a study that replies stored by retold 0.1.0 now read differently."""

import re

from msgspec.structs import replace

from retold.calls.records import Message, PlannedCall, ReplySource, StoredCall

READ_ANEW = (
    "An earlier retold left reasoning or markers in this reply's text. They are now taken out, "
    "and the reply is not drawn again. A model that codes it is asked about the new text."
)
NO_LONGER_WHOLE = (
    "An earlier retold read this reply otherwise. It is truncated, refused or empty, so its chain "
    "now ends here. Any later steps stay stored and are not used."
)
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


class Lineage:
    """The calls of one unit, such as a chain. A call that was built on the first reading of an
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
        reply = stored.reply
        # A selection is never quoted in a later prompt.
        quoted = ask.task.has_children and not ask.task.answer_format
        if quoted and reply.status == "ok" and reply.first_reading:
            self._changes.append((reply.text, reply.first_reading.text))
        if self._follows:
            return replace(stored, reply=replace(reply, follows_first_reading=True))
        return stored

    def _as_first_read(self, ask: PlannedCall) -> list[PlannedCall]:
        *opening, last = ask.messages
        prompts = [last.content]
        for now, before in self._changes[-REPLIES_IN_A_PROMPT:]:
            prompts += [other for it in prompts for other in _swapped(it, now, before)]
        return [replace(ask, messages=(*opening, Message(last.role, it))) for it in prompts[1:]]


def _swapped(prompt: str, now: str, before: str) -> list[str]:
    """The text may also occur in the template, so each place is tried as well as all at once."""
    pieces = prompt.split(now)
    places = range(max(1, len(pieces) - PLACES_TRIED), len(pieces))
    singly = [now.join(pieces[:at]) + before + now.join(pieces[at:]) for at in places]
    return [before.join(pieces), *singly] if len(pieces) > 2 else singly
