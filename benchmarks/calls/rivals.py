"""The same chains with other tools: rivals.py sdk|inspect URL CHAINS PROMPT_FILE STORY_FILE."""

import asyncio
import sys
from pathlib import Path
from typing import Any

STEPS = 3
AT_ONCE = 64


async def with_sdk(url: str, chains: int, prompt: str, story: str) -> None:
    import openai

    client = openai.AsyncOpenAI(base_url=url, api_key="none")
    slots = asyncio.Semaphore(AT_ONCE)

    async def chain() -> None:
        text = story
        for _ in range(STEPS):
            async with slots:
                reply = await client.chat.completions.create(
                    model="loopback",
                    messages=[{"role": "user", "content": prompt.format(story=text)}],
                )
            text = reply.choices[0].message.content or ""

    await asyncio.gather(*(chain() for _ in range(chains)))


def with_inspect(url: str, chains: int, prompt: str, story: str) -> None:
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.model import get_model
    from inspect_ai.solver import solver

    @solver
    def chain() -> Any:
        async def solve(state: Any, generate: Any) -> Any:
            text = state.input_text
            for _ in range(STEPS):
                text = (await get_model().generate(prompt.format(story=text))).completion
            return state

        return solve

    task = inspect_ai.Task(dataset=[Sample(input=story) for _ in range(chains)], solver=chain())
    model = get_model("openai-api/lab/loopback", base_url=url, api_key="none")
    (log,) = inspect_ai.eval(task, model=model, max_connections=AT_ONCE, display="none")
    if log.status != "success":
        sys.exit(str(log.error))


if __name__ == "__main__":
    tool, url, chains, *files = sys.argv[1:]
    arguments = (url, int(chains), *(Path(file).read_text().strip() for file in files))
    if tool == "sdk":
        asyncio.run(with_sdk(*arguments))
    else:
        with_inspect(*arguments)
