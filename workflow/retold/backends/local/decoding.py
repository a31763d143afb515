"""Batched sampling, tuned for a CPU.

Against `generate`, this reads a shared beginning once, reads prompts without padding, writes the
attention cache in place, checks several guessed tokens in one step, and drops a row as it ends.
"""

import inspect
import random
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

from retold.backends.local.attention import attend_in_groups
from retold.backends.local.batch_cache import BatchCache
from retold.backends.local.guessing import affordable, guess
from retold.backends.local.int8_layers import round_linear_layers
from retold.backends.local.packed_layers import pack_linear_layers
from retold.core.machine import release_freed_memory
from retold.core.progress import effort_of, reporter

# On a CPU, the attention cache may take this much, or a share of the weights' size if that is more.
# It does so only if every reply runs to its limit. Each further batch waits for its longest reply.
CPU_CACHE_BYTES = 2_700_000_000
CPU_CACHE_SHARE = 0.8
# As a share of the longest reply allowed.
ROOM_FOR_GUESSES = 0.25


@dataclass
class StatementChoice:
    """Allows only whole statements from a list, each once, until enough are chosen."""

    options: list[list[int]]
    wanted: int
    begun: list[int] = field(default_factory=list)

    def allowed(self) -> list[int]:
        at = len(self.begun)
        return sorted({option[at] for option in self.options if option[:at] == self.begun})

    def advance(self, token: int) -> None:
        self.begun.append(token)
        if self.begun in self.options:
            self.options.remove(self.begun)
            self.wanted, self.begun = self.wanted - 1, []


@dataclass
class Generation:
    index: int
    prompt: list[int]
    limit: int
    temperature: float
    top_p: float
    ends: set[int]
    rng: random.Random
    choice: StatementChoice | None = None
    written: list[int] = field(default_factory=list)
    finish_reason: str = ""

    @property
    def tokens(self) -> list[int]:
        return self.prompt + self.written

    def write(self, logits: torch.Tensor) -> None:
        if self.choice:
            allowed = self.choice.allowed()
            token = allowed[self._draw(logits[allowed])]
            self.choice.advance(token)
        else:
            token = self._draw(logits)
        self.written.append(token)
        if self.choice.wanted == 0 if self.choice else token in self.ends:
            self.finish_reason = "stop"
        elif len(self.written) >= self.limit:
            self.finish_reason = "length"

    def write_along(self, guessed: Sequence[int], logits: torch.Tensor) -> int:
        """Goes on while it draws what was guessed. Returns how many guesses were left over."""
        for right, token in enumerate(guessed):
            self.write(logits[right])
            if self.finish_reason or self.written[-1] != token:
                return len(guessed) - right
        self.write(logits[-1])
        return 0

    def _draw(self, logits: torch.Tensor) -> int:
        if self.temperature == 0:
            return int(logits.argmax())
        chances, order = (logits / self.temperature).softmax(0), None
        if self.top_p < 1:
            chances, order = chances.sort(descending=True)
            chances = chances[: int((chances.cumsum(0) < self.top_p).sum()) + 1]
        running = chances.cumsum(0, dtype=torch.float64)
        drawn = int(torch.searchsorted(running, running[-1] * self.rng.random()))
        return drawn if order is None else int(order[drawn])


class Decoder:
    def __init__(self, network: Any, batch_size: int, stop: threading.Event, int8: bool) -> None:
        kinds = [type(layer) for layer in DynamicCache(config=network.config).layers]
        # The last layers of Gemma 3n and 4 cache nothing: they read an earlier layer's keys.
        while kinds and kinds[-1].__name__ == "DummyLayer":
            kinds.pop()
        if others := set(kinds) - {DynamicLayer, DynamicSlidingWindowLayer}:
            names = ", ".join(sorted(kind.__name__ for kind in others))
            raise ValueError(f"retold cannot batch the way its layers remember a text ({names})")
        self._longest_short = _longest_short_text(network.config.get_text_config())
        self._network, self._batch_size, self._stop = network, batch_size, stop
        # A window is counted in places, which wrong guesses would use up.
        self._has_window = DynamicSlidingWindowLayer in kinds
        self._cpu_room = max(CPU_CACHE_BYTES, CPU_CACHE_SHARE * network.get_memory_footprint())
        (round_linear_layers if int8 else pack_linear_layers)(network)
        release_freed_memory()
        attend_in_groups(network)
        # transformers renamed this argument within version 5.
        renamed = "cache" in inspect.signature(network.forward).parameters
        self._cache_name = "cache" if renamed else "past_key_values"
        self._last_prompt: list[int] = []
        self._last_logits = torch.empty(0)
        self._prompt_cache = DynamicCache()

    @torch.inference_mode()
    def read(self, prompt: list[int]) -> torch.Tensor:
        """The logits that follow a prompt. What it shares with the last one is not read again."""
        if prompt != self._last_prompt:
            pairs = zip(prompt[:-1], self._last_prompt, strict=False)
            most = min(len(prompt) - 1, len(self._last_prompt))
            shared = next((at for at, (a, b) in enumerate(pairs) if a != b), most)
            if self._is_long(prompt) != self._is_long(self._last_prompt):
                shared = 0
            for layer in self._prompt_cache.layers:
                layer.keys, layer.values = layer.keys[:, :, :shared], layer.values[:, :, :shared]
            self._last_logits = self._forward([prompt[shared:]], self._prompt_cache, 1)[0, 0]
            self._last_prompt = prompt
        return self._last_logits

    @torch.inference_mode()
    def generate(self, rows: Sequence[Generation]) -> Iterator[Generation]:
        # A short text that grows long leaves its batch, and is read anew among the long ones.
        for long in (False, True):
            waiting = [
                it for it in rows if not it.finish_reason and self._is_long(it.tokens) == long
            ]
            waiting.sort(key=lambda row: (-row.limit, len(row.tokens)))
            while waiting and not self._stop.is_set():
                size = self._next_batch_size(waiting)
                yield from self._generate_batch(waiting[:size], long)
                release_freed_memory()
                waiting = waiting[size:]

    def _is_long(self, tokens: list[int]) -> bool:
        return self._longest_short is not None and len(tokens) > self._longest_short

    def _next_batch_size(self, waiting: Sequence[Generation]) -> int:
        if not self._last_prompt:
            self.read(waiting[0].prompt)
        layers = self._prompt_cache.layers
        token_bytes = sum(la.keys[:, :, 0].nbytes + la.values[:, :, 0].nbytes for la in layers)
        device = self._network.device
        room = torch.cuda.mem_get_info(device)[0] // 2 if device.type == "cuda" else self._cpu_room
        size, width = 1, len(waiting[0].tokens)
        for row in waiting[1 : self._batch_size]:
            width = max(width, len(row.tokens))
            if (size + 1) * (width + waiting[0].limit) * token_bytes > room:
                break
            size += 1
        return size

    def _generate_batch(self, rows: list[Generation], long: bool) -> Iterator[Generation]:
        # Neighbours then have like padding, and the row that fills a gap is a short one.
        rows.sort(key=lambda row: -len(row.tokens))
        width = len(rows[0].tokens)
        capacity = width + int(max(row.limit for row in rows) * (1 + ROOM_FOR_GUESSES))
        cache = BatchCache(self._prompt_cache, len(rows), width, capacity, self._network.device)
        for position, row in sorted(enumerate(rows), key=lambda pair: pair[1].tokens):
            if self._stop.is_set():
                return
            row.write(self.read(row.tokens))
            cache.place(position, self._prompt_cache)
        while not self._stop.is_set():
            for position in reversed(range(len(rows))):
                row = rows[position]
                if row.finish_reason:
                    yield row
                if row.finish_reason or self._is_long(row.tokens) != long:
                    rows[position] = rows[-1]
                    rows.pop()
                    cache.replace_with_last(position)
            if not rows:
                return
            self._step(rows, cache)

    def _guesses(self, rows: Sequence[Generation], cache: BatchCache) -> list[list[int]]:
        """All of one length. Any token will do to fill one up."""
        left = [row.limit - len(row.written) for row in rows]
        most = min(affordable(len(rows)), min(left) - 1, cache.room - max(left))
        if self._longest_short and not self._is_long(rows[0].tokens):
            most = min(most, self._longest_short - max(len(row.tokens) for row in rows))
        if self._has_window or most < 1:
            return [[] for _ in rows]
        guesses = [guess(row.tokens, most) for row in rows]
        longest = max(map(len, guesses))
        return [it + [0] * (longest - len(it)) for it in guesses]

    def _step(self, rows: Sequence[Generation], cache: BatchCache) -> None:
        guesses = self._guesses(rows, cache)
        new = 1 + len(guesses[0])
        starts = [len(row.prompt) + len(row.written) - 1 for row in rows]
        positions = [list(range(start, start + new)) for start in starts]
        logits = self._forward(
            [row.written[-1:] + own for row, own in zip(rows, guesses, strict=True)],
            cache.layers,
            new,
            attention_mask=cache.mask(new),
            position_ids=torch.tensor(positions, device=self._network.device),
        )
        cache.forget_last(list(map(Generation.write_along, rows, guesses, logits)))

    def _forward(
        self, tokens: list[list[int]], cache: Any, kept: int, **inputs: torch.Tensor
    ) -> torch.Tensor:
        """The logits that follow each row's last `kept` tokens."""
        started = time.monotonic()
        ids = torch.tensor(tokens, device=self._network.device)
        output = self._network(
            ids, use_cache=True, logits_to_keep=kept, **inputs, **{self._cache_name: cache}
        )
        logits: torch.Tensor = output.logits[:, -kept:].float().cpu()
        reporter.job.effort += effort_of(ids.numel(), steps=1)
        reporter.job.effort_seconds += time.monotonic() - started
        return logits


def _longest_short_text(config: Any) -> int | None:
    """With `longrope`, as in Phi-3, all of a batch is encoded anew if any text is longer."""
    rope = getattr(config, "rope_parameters", None) or {}
    for given in (rope, *rope.values()):
        if isinstance(given, dict) and given.get("rope_type") == "longrope":
            return int(given["original_max_position_embeddings"])
    return None
