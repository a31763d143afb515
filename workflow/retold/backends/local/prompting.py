"""Turns messages into a local model's tokens, through its chat template."""

import json
import re
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from textwrap import shorten
from typing import Any

from jinja2 import TemplateError

from retold.calls.markers import is_marker, open_thought
from retold.calls.records import Message
from retold.errors import Problem, RetoldError

# Some templates tell the model today's date, which would change the prompt from day to day.
TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
FIXED_DATE = date(2025, 1, 1)
NO_PERSONA = (
    "\nA model that takes no system message cannot have a persona. Remove `personas` from the "
    "experiment, and put the persona's words in the prompt."
)


class Prompter:
    def __init__(self, name: str, tokenizer: Any, thinking: bool | None) -> None:
        self._name, self._tokenizer = name, tokenizer
        self._template = TODAY.sub(
            lambda call: json.dumps(FIXED_DATE.strftime(call[2])), tokenizer.get_chat_template()
        )
        self._unspoken = {
            number
            for number, token in tokenizer.added_tokens_decoder.items()
            if token.special and not is_marker(token.content)
        }
        self._switches = {} if thinking is None else {"enable_thinking": thinking}
        if self._switches and "enable_thinking" not in self._template:
            cause = f"The model '{name}' has no switch for thinking in its chat template."
            raise RetoldError(Problem(cause, f"Remove models.{name}.thinking."))

    def tokens(self, messages: Sequence[Message]) -> list[int]:
        """A control token written inside a story or an answer is tokenised as ordinary text."""
        if messages[0].role == "system" and not self._shows_persona:
            cause = (
                f"The chat template of '{self._name}' leaves out the persona "
                f"“{shorten(messages[0].content, 80)}”, so the model would never read it."
            )
            raise RetoldError(Problem(cause, NO_PERSONA))
        controls = [t.content for t in self._tokenizer.added_tokens_decoder.values() if t.special]
        if not any(control in message.content for message in messages for control in controls):
            return self._with_controls(self._rendered(messages))
        marker = "\x00content\x00"
        blanks = [Message(message.role, marker) for message in messages]
        frame = self._rendered(blanks).split(marker)
        tokens = self._with_controls(frame[0])
        for message, following in zip(messages, frame[1:], strict=True):
            tokens += self.plain_tokens(message.content) + self._with_controls(following)
        return tokens

    def text(self, prompt: list[int], written: list[int], free: bool = True) -> str:
        """Control tokens are dropped, but for those that mark reasoning or the end of a turn."""
        kept = [token for token in written if token not in self._unspoken]
        opened = open_thought(self._tokenizer.decode(prompt[-8:])) if free else ""
        return opened + str(self._tokenizer.decode(kept, skip_special_tokens=False))

    def plain_tokens(self, text: str) -> list[int]:
        return list(
            self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        )

    @cached_property
    def _shows_persona(self) -> bool:
        """Some templates leave out a system message, and raise no error."""
        mark = "PersonaMark"
        return mark in self._rendered([Message("system", mark), Message("user", "Hello.")])

    def _with_controls(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _rendered(self, messages: Sequence[Message]) -> str:
        try:
            rendered = self._tokenizer.apply_chat_template(
                [{"role": message.role, "content": message.content} for message in messages],
                chat_template=self._template,
                tokenize=False,
                add_generation_prompt=True,
                **self._switches,
            )
        except TemplateError as error:
            cause = f"The chat template of '{self._name}' refuses the prompt: {error}"
            fix = NO_PERSONA if messages[0].role == "system" else ""
            raise RetoldError(Problem(cause, fix)) from None
        return str(rendered)
