"""Goes through every call of a study without making one."""

from pathlib import Path

from retold.calls.records import Call, Reply, ReplySource, StoredCall
from retold.calls.store import FORMAT
from retold.collecting.batches import plan_batches, units_of
from retold.collecting.rows import Response, stored_retellings
from retold.kinds.chain.coding.automatic import blind_story, coding_units
from retold.kinds.chain.coding.records import BlindStory
from retold.workflow.admission import CheckedStudy
from retold.workflow.measuring import ask_ratings
from retold.workflow.slicing import automatically_coded


async def ask_everything(checked: CheckedStudy, directory: Path, replies: ReplySource) -> None:
    """Asks `replies` all that the experiments, the coder and the measures would ask."""
    study = checked.study
    coded = automatically_coded(study) if study.coder.models else []
    sheets = {name: blind_story(story) for name, story in study.stories.items()}
    texts: dict[tuple[BlindStory, str], None] = {}
    outputs: list[Response] = []
    for batch in plan_batches(study, checked.draw_label, checked.run_settings.shard_size).values():
        for unit in units_of(batch, directory):
            for response in (await unit(replies)).responses:
                outputs.append(response)
                if response.experiment in coded and not response.problem:
                    texts[sheets[str(response.story)], response.text] = None
    for coding in coding_units(study.coder, list(texts), stored_retellings(outputs)):
        await coding(replies)
    await ask_ratings(checked, outputs, replies)


def stand_in_for(call: Call, high: bool = False) -> StoredCall:
    """A made-up reply, of a low or a high length, so that the calls after it can be counted."""
    text, tokens = call.task.forecast(high)
    if text is None:
        # The key makes each stand-in distinct, as real replies would be for the coder.
        text = call.key.ljust(tokens * 4, ".")
    reply = Reply("ok", text)
    return StoredCall(FORMAT, call.key, call.identity, call.request, reply, {}, None, "", 0)
