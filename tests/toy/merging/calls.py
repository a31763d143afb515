from functools import partial

from retold.answers.forms import Rating
from retold.collecting.turns import TurnTask, numbered_units, works_by_cell
from retold.study.templates import fill

ONE_TO_SEVEN = TurnTask(form=Rating(1, 7))


def works(name, design, study):
    return works_by_cell(name, design, design.chains, design.steps + 3)


def units(work, batch, directory):
    return numbered_units(work, batch, partial(merge, work.cell.template))


async def merge(template, design, turns):
    one, other = await turns.take(design.opening), await turns.take(design.opening)
    for _ in range(design.steps):
        if one.problem or other.problem:
            return
        prompt = fill(template, one=one.text, other=other.text)
        one, other = other, await turns.take(prompt, parents=[one, other])
    if not other.problem:
        question = f"From 1 to 7, how cheerful is this story? {other.text}"
        await turns.take(question, parents=[other], task=ONE_TO_SEVEN)
