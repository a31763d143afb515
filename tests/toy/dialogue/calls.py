from functools import partial

from retold.answers.forms import Choice
from retold.calls.records import Message
from retold.collecting.turns import TurnTask, numbered_units, works_by_cell

AGENTS = ("Ann", "Bo")
QUESTION = Message("user", "Did the two of you agree? Answer yes or no.")
YES_OR_NO = TurnTask(form=Choice(("yes", "no")))


def works(name, design, study):
    return works_by_cell(name, design, design.conversations, len(AGENTS) * (design.rounds + 1))


def units(work, batch, directory):
    return numbered_units(work, batch, partial(converse, work.cell.template))


async def converse(topic, design, turns):
    said = []

    def seen_by(agent):
        since = (Message("assistant" if it.speaker == agent else "user", it.text) for it in said)
        return [Message("user", topic), *since]

    for agent in AGENTS * design.rounds:
        said.append(await turns.take(seen_by(agent), speaker=agent, parents=said[-1:]))
        if said[-1].problem:
            return
    for agent in AGENTS:
        asked = [*seen_by(agent), QUESTION]
        await turns.take(asked, speaker=agent, parents=said[-1:], task=YES_OR_NO)
