"""A language model as the coder, from its config to its codes, in this process."""

from retold.kinds.chain.coder_commands.choice import choose_coder
from retold.kinds.chain.coding.records import BlindStory
from support.study import Study


def code_with(folder, model, claims, text, **settings):
    Study(folder, {"reader": model}, coder={"kind": "llm", "model": "reader", **settings})
    story = BlindStory("", tuple(claims))
    return choose_coder(folder, None).code({story: [text]})[story, text]
