"""Stops a job that would go on paying for replies that are of no use, or that have no limit."""

import re
import time

from retold.calls.advice import going_on
from retold.calls.failures import AttemptError
from retold.calls.reading import NO_PROBABILITIES, read_for
from retold.calls.records import Call, StoredCall
from retold.calls.replies import limit_was_ignored, token_limit
from retold.calls.sending import ProbeTask
from retold.calls.under_way import KEPT, CallsUnderWay
from retold.calls.usage import mapping
from retold.errors import Problem, RetoldError

# If a model's first replies all have one such fault, so will the rest.
FIRST_REPLIES = 5
# Attempts in a row that may be billed and give nothing, though a probe is answered.
BILLED_FAILURES = 200
# As each provider spells them in a request.
SAMPLING = {"temperature": re.compile("'temperature':"), "top_p": re.compile("'(top_p|topP|p)':")}


class Watch:
    def __init__(self, name: str, shared: CallsUnderWay, stop_early: bool) -> None:
        self._name, self._shared, self._stop_early = name, shared, stop_early
        self._faults: list[str | None] = []
        self._billed_failures = 0
        # When a probe was first answered, since the last reply.
        self._probed_at: float | None = None
        self._gave_probabilities = False

    @property
    def only_bills(self) -> bool:
        return self._billed_failures >= BILLED_FAILURES

    def probed(self) -> None:
        self._probed_at = self._probed_at or time.monotonic()

    def failed(self, failure: AttemptError, sent_at: float) -> None:
        if self._probed_at and sent_at > self._probed_at:
            self._billed_failures += failure.may_be_billed

    def answered(self, call: Call, drawn: StoredCall) -> RetoldError | None:
        self._billed_failures, self._probed_at = 0, None
        problem = self._unbounded(drawn) or self._dropped(drawn) or self._useless(call, drawn)
        return self._shared.stop(problem) if problem else None

    def _useless(self, call: Call, drawn: StoredCall) -> Problem | None:
        if isinstance(call.task, ProbeTask):
            return None
        if call.request.settings.get("top_logprobs") and not self._gave_probabilities:
            reply = read_for(call.task, drawn).reply
            if reply.doubt == NO_PROBABILITIES:
                return Problem(f"models.{self._name}: {NO_PROBABILITIES}", "The reply is kept.")
            self._gave_probabilities = reply.status == "ok"
        if self._stop_early and len(self._faults) < FIRST_REPLIES:
            self._faults.append(None if drawn.reply.status == "ok" else drawn.reply.doubt)
            if self._faults[0] and self._faults.count(self._faults[0]) == FIRST_REPLIES:
                cause = f"The first {FIRST_REPLIES} replies from '{self._name}' have one fault."
                return Problem(f"{cause} {self._faults[0]}", going_on(self._name))
        return None

    def _dropped(self, drawn: StoredCall) -> Problem | None:
        """litellm leaves out some settings that a model lacks, though it is told not to."""
        sent = mapping(drawn.raw.get("retold")).get("sent")
        for setting, spellings in SAMPLING.items():
            if sent and setting in drawn.request.settings and not spellings.search(repr(sent)):
                cause = f"`{setting}` is not sent to the model '{self._name}', and so does nothing."
                return Problem(cause, f"Remove it, or use another model. {KEPT}")
        return None

    def _unbounded(self, drawn: StoredCall) -> Problem | None:
        paid = self._shared.budget and drawn.cost != 0
        if not (paid and limit_was_ignored(drawn.request, drawn.reply)):
            return None
        usage, at = drawn.reply.usage, f"models.{self._name}"
        cause = (
            f"The budget cannot be kept: '{self._name}' wrote "
            f"{usage.completion_tokens or 'more'} tokens, past its limit of "
            f"{token_limit(drawn.request)}."
        )
        fix = f"Its server may need {at}.max_tokens_parameter: max_tokens."
        if usage.reasoning_tokens:
            fix = (
                f"{usage.reasoning_tokens} of them were reasoning, which this server does not hold "
                f"to the limit. Raise {at}.max_tokens to cover it, or remove `budget` and set a "
                "limit with the provider."
            )
        return Problem(cause, f"{fix} {KEPT}")
