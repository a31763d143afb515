"""Loads a Hugging Face chat model, and turns calls into replies."""

import platform
import random
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import torch
import transformers

from retold.backends.local.decoding import Decoder, Generation, StatementChoice
from retold.backends.local.download import model_folder
from retold.backends.local.labels import LabelTokens
from retold.backends.local.prompting import Prompter
from retold.calls.failures import UnfitPromptError
from retold.calls.records import Call, RawReply, Usage
from retold.calls.replies import completion
from retold.core.machine import cpu_has_bfloat16
from retold.errors import Problem, RetoldError
from retold.study.records import Access, Model


class ChatModel:
    def __init__(self, name: str, model: Model, access: Access) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._name = name
        self._labels: dict[tuple[str, ...], LabelTokens] = {}
        folder = model_folder(model)
        device = _device(access.device)
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, trust_remote_code=False
            )
            if not self._tokenizer.chat_template:
                raise ValueError("it has no chat template")
            self._prompter = Prompter(name, self._tokenizer, model.settings.get("thinking"))
            dtype = _dtype(model.settings["dtype"], device)
            # Only the linear layers are rounded to integers.
            floats = _dtype("auto", device) if dtype == "int8" else dtype
            network = transformers.AutoModelForCausalLM.from_pretrained(
                folder, dtype=floats, trust_remote_code=False
            ).to(device)
            self.stop = threading.Event()
            self._decoder = Decoder(network.eval(), access.batch_size, self.stop, dtype == "int8")
        except (OSError, ValueError, RuntimeError, AssertionError) as error:
            cause = f"The model '{name}' cannot be run here: {str(error).splitlines()[0]}"
            fix = f"\nCheck models.{name}, or serve the model and use backend: openai."
            raise RetoldError(Problem(cause, fix)) from None
        ends = network.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._context = getattr(network.config.get_text_config(), "max_position_embeddings", None)
        in_cache = folder.parent.name == "snapshots"
        self._answered_by = f"{model.model}@{folder.name}" if in_cache else model.model
        self._details = {"dtype": dtype, "device": device}

    def reply_to(self, calls: Sequence[Call]) -> Iterator[tuple[int, RawReply | UnfitPromptError]]:
        """Each reply, with its call's index, as soon as it is finished."""
        rows, verdicts = [], []
        for index, call in enumerate(calls):
            prompt = self._prompter.tokens(call.request.messages)
            try:
                if "verdicts" in call.request.settings:
                    verdicts.append((self._fitting(prompt, 4), index))
                else:
                    rows.append(self._row(index, call, prompt))
            except UnfitPromptError as error:
                yield index, error
        # Sorted prompts share the longest beginnings with their neighbours.
        for prompt, index in sorted(verdicts):
            if not self.stop.is_set():
                yield index, self._verdict(calls[index], prompt)
        for row in self._decoder.generate(rows):
            text = self._prompter.text(
                row.prompt, [t for t in row.written if t not in self._ends], free=not row.choice
            )
            usage = Usage(len(row.prompt), len(row.written))
            decoding = "constrained" if row.choice else "free"
            yield row.index, self._reply(text, row.finish_reason, usage, decoding=decoding)

    def _row(self, index: int, call: Call, prompt: list[int]) -> Generation:
        settings = call.request.settings
        choice = None
        if choose := settings.get("choose"):
            options = [self._prompter.plain_tokens(f"{option}\n") for option in choose["options"]]
            choice = StatementChoice(options, choose["count"])
        limit = int(settings["max_tokens"])
        return Generation(
            index=index,
            prompt=self._fitting(prompt, limit),
            limit=min(limit, sum(map(len, choice.options))) if choice else limit,
            temperature=settings["temperature"],
            top_p=settings["top_p"],
            ends=self._ends,
            # Seeded by the call, so that its draws do not depend on what shares its batch.
            rng=random.Random(call.key),
            choice=choice,
        )

    def _verdict(self, call: Call, prompt: list[int]) -> RawReply:
        """Reads the probabilities of the labels, and draws one of them."""
        settings = call.request.settings
        labels = tuple(settings["verdicts"])
        if labels not in self._labels:
            self._labels[labels] = LabelTokens(labels, self._prompter.plain_tokens)
        scores, on_labels = self._labels[labels].scores(self._decoder.read, prompt)
        chances = ((scores - scores.max()) / max(settings["temperature"], 1e-9)).softmax(0)
        (text,) = random.Random(call.key).choices(labels, chances.tolist())
        return self._reply(
            text,
            "stop",
            Usage(len(prompt), 1),
            decoding="probabilities",
            p_either=on_labels,
            probabilities=scores.softmax(0).tolist(),
        )

    def _reply(self, text: str, reason: str, usage: Usage, **details: Any) -> RawReply:
        return completion(self._answered_by, text, reason, usage, **details, **self._details)

    def _fitting(self, prompt: list[int], room: int) -> list[int]:
        if self._context and len(prompt) + room > self._context:
            cause = (
                f"A prompt of {len(prompt)} tokens and a reply of {room} do not fit the "
                f"{self._context} that '{self._name}' can hold."
            )
            fix = f"Shorten the text, or lower models.{self._name}.max_tokens."
            raise UnfitPromptError(Problem(cause, fix))
        return prompt


def _device(requested: str) -> str:
    if requested != "auto":
        return requested
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _dtype(requested: str, device: str) -> str:
    if requested == "fast" and device == "cpu" and platform.machine() == "x86_64":
        return "int8"
    if requested not in ("auto", "fast"):
        return requested
    if device.startswith("cuda"):
        return "bfloat16" if torch.cuda.is_bf16_supported() else "float32"
    return "bfloat16" if device == "cpu" and cpu_has_bfloat16() else "float32"
