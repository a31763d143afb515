"""Tells a fault of one prompt from a fault of the service or the account, by a harmless probe."""

import asyncio
import random
import time
from itertools import count, islice

from retold.calls.advice import advice
from retold.calls.credentials import key_variable
from retold.calls.failures import AttemptError, remedy, wait_asked
from retold.calls.records import Call, StoredCall
from retold.calls.sending import Sender
from retold.calls.under_way import KEPT
from retold.core.progress import Notices
from retold.errors import Problem, RetoldError

FIRST_DELAY = 0.5
LONGEST_DELAY = 30.0
# How long an outage is waited out, and the longest wait that a provider may ask for.
PATIENCE = 900.0
# For an address that has never answered, which is more likely wrong than down.
PATIENCE_AT_FIRST = 20.0
REPLIES_SEARCHED = 500

pause = asyncio.sleep


def backoff(attempts: int) -> float:
    return min(LONGEST_DELAY, FIRST_DELAY * 2.0 ** min(attempts - 1, 20)) * random.uniform(0.5, 1)


def is_blocked(drawn: StoredCall) -> bool:
    """Refused with no word from the model, as every prompt is on an account that is barred."""
    return drawn.reply.status == "refused" and not drawn.reply.text


class Health:
    def __init__(self, sender: Sender) -> None:
        self._sender, self._notices = sender, Notices()
        self._probing = asyncio.Lock()
        self._verdict: RetoldError | None = None
        self.is_barred = False
        # When the latest call that was answered had been sent.
        self._worked_at: float | None = None
        self._outage_over = asyncio.Event()
        self._outage_over.set()

    @property
    def proven(self) -> bool:
        return self._worked_at is not None

    def worked(self, sent_at: float) -> None:
        self._worked_at = max(sent_at, self._worked_at or sent_at)

    def worked_since(self, moment: float) -> bool:
        return self._worked_at is not None and self._worked_at >= moment

    async def no_outage(self) -> None:
        await self._outage_over.wait()

    async def require_working(self, since: float, like: Call, how_long: str = "") -> None:
        """Returns once a call sent after `since` is answered, and stops the job if none will be."""
        async with self._probing:
            if self._verdict:
                raise RetoldError(*self._verdict.problems)
            if not self.worked_since(since):
                try:
                    await self._probe_until_answered(like, how_long)
                except RetoldError as error:
                    self._verdict = error
                    raise
                finally:
                    self._outage_over.set()

    def problem(self, failure: AttemptError, how_long: str = "") -> Problem:
        sender = self._sender
        cause = f"The model '{sender.name}' ({sender.model.model}) failed{how_long}. {failure}"
        fix = advice(failure, sender.name, sender.model, key_variable(sender.model, sender.access))
        return Problem(cause, f"\n{fix} {KEPT}")

    def barred(self, probe: StoredCall) -> Problem:
        said = probe.raw.get("retold", {}).get("error") or probe.reply.finish_reason
        cause = (
            f"The provider of '{self._sender.name}' blocks even a harmless prompt, so the account "
            f"is at fault, and not the study's prompts. It says: {said}"
        )
        fix = "Ask the provider why. No prompt was recorded as refused for this."
        return Problem(cause, f"\n{fix} {KEPT}")

    def say_waiting(self, failure: AttemptError, seconds: float = PATIENCE) -> None:
        length = f"{seconds / 60:.0f} minutes" if seconds > 90 else f"{seconds:.0f} seconds"
        self._notices.say(
            f"The model '{self._sender.name}' is not answering. {failure}\n"
            f"retold tries again for up to {length}. Ctrl-C stops it, and loses nothing."
        )

    async def _probe_until_answered(self, like: Call, how_long: str) -> None:
        sender, waited = self._sender, 0.0
        for attempts in count(1):
            started = time.monotonic()
            try:
                probe = await sender.shared.protect(sender.probe(like))
            except AttemptError as failure:
                delay = max(backoff(attempts), wait_asked(failure) or 0)
                waited += time.monotonic() - started + delay
                patience = self._patience(failure, like)
                lasting = remedy(failure) not in ("retry", "wait")
                if lasting or waited > patience or sender.shared.stopping:
                    also = f"{how_long}, and on a harmless prompt too"
                    raise sender.shared.stop(self.problem(failure, also)) from None
                self._outage_over.clear()
                self.say_waiting(failure, patience)
            else:
                if is_blocked(probe):
                    self.is_barred = True
                    raise sender.shared.stop(self.barred(probe))
                self.worked(started)
                return
            await pause(delay)

    def _patience(self, failure: AttemptError, like: Call) -> float:
        if self._sender.access.retries is not None:
            return 0.0
        if self.proven or not failure.unreached:
            return PATIENCE
        stored = islice(self._sender.shared.store, REPLIES_SEARCHED)
        known = any(it.request.endpoint == like.request.endpoint for it in stored)
        return PATIENCE if known else PATIENCE_AT_FIRST
