"""Coding by one or more language models."""

from typing import Any

from retold.calls.records import ReplySource
from retold.calls.running import together
from retold.kinds.chain.coders.llm import quotes, yes_no
from retold.kinds.chain.coders.llm.votes import vote
from retold.kinds.chain.coding.coder import AutomaticCoder
from retold.kinds.chain.coding.records import BlindStory, Code
from retold.kinds.chain.materials import StoriesRead
from retold.study.materials import Materials
from retold.study.records import Coder

# For each way of asking: the prompt that ships, and its placeholder for what is looked for.
PROMPTS = {"quotes": ("code", "propositions"), "yes_no": ("code_yes_no", "proposition")}
BALLOTS = {"quotes": quotes.ballot, "yes_no": yes_no.ballot}
FOR_QUOTES_ONLY = ("propositions_per_call", "json_schema")


class LanguageModel(AutomaticCoder):
    description = "a language model that saw neither the tags nor the hypotheses"
    calls_models = True

    def schema(self) -> dict[str, Any]:
        known = {
            "kind": True,
            "model": {"$ref": "#/$defs/name"},
            "models": {"$ref": "#/$defs/names"},
            "asks": {"enum": list(PROMPTS)},
            "prompt": {"$ref": "#/$defs/name"},
            "propositions_per_call": {"type": "integer", "minimum": 1, "maximum": 200},
            "json_schema": {"type": "boolean"},
            "attempts": {"type": "integer", "minimum": 1, "maximum": 10},
        }
        return {"additionalProperties": False, "properties": known}

    def resolve(self, entry: dict[str, Any], materials: Materials) -> Coder:
        at, default = ("coder",), Coder()
        if ("model" in entry) == ("models" in entry):
            fix = "Give `model: NAME`, or `models: [A, B, C]` for a vote."
            materials.config.complain(at, "An LLM coder needs either `model` or `models`.", fix)
        names = [entry["model"]] if "model" in entry else entry.get("models", [])
        asks = entry.get("asks", default.asks)
        for key in FOR_QUOTES_ONLY:
            if key in entry and asks != "quotes":
                cause = f"coder.{key} has no effect with `asks: {asks}`."
                materials.config.complain((*at, key), cause, "Remove it, or use `asks: quotes`.")
        prompt, sought = PROMPTS[asks]
        attempts = int(entry.get("attempts", default.attempts))
        if materials.answers_coded and not materials.shared(StoriesRead).folders:
            # A survey has its own prompt, and reads a recorded coder's table itself.
            known = [name for name in names if materials.knows_model(name, at)]
            live = tuple(name for name in known if not materials.is_recorded(name))
            return Coder("llm", live, attempts=attempts, always=True)
        return Coder(
            "llm",
            models=tuple(name for name in names if materials.callable_model(name, at)),
            template=materials.prompt(
                entry.get("prompt", prompt), at, ("text", sought), ("story",)
            ),
            always=True,
            propositions_per_call=int(
                entry.get("propositions_per_call", default.propositions_per_call)
            ),
            attempts=attempts,
            asks=asks,
            json_schema=entry.get("json_schema", default.json_schema),
        )

    async def ask(
        self, coder: Coder, story: BlindStory, text: str, replies: ReplySource
    ) -> list[Code]:
        ballot = BALLOTS[coder.asks]
        ballots = await together(ballot(coder, name, story, text, replies) for name in coder.models)
        return [vote(codes, claim) for claim, *codes in zip(story.claims, *ballots, strict=True)]
