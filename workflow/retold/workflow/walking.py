"""Goes through every call of a study without making one."""

from pathlib import Path

from retold.calls.records import Call, Reply, ReplySource, StoredCall
from retold.calls.replies import token_limit
from retold.calls.store import FORMAT
from retold.collecting.batches import plan_batches, units_of
from retold.collecting.rows import Response
from retold.tables.kind_jobs import job_stages
from retold.workflow.admission import CheckedStudy


async def ask_everything(checked: CheckedStudy, directory: Path, replies: ReplySource) -> None:
    """Asks `replies` all that the experiments, and their kinds' later jobs, would ask."""
    study = checked.study
    outputs: list[Response] = []
    for batch in plan_batches(study, checked.draw_label, checked.run_settings.shard_size).values():
        for unit in units_of(batch, directory):
            outputs += (await unit(replies)).responses
    for stage in job_stages(study):
        for later in stage.calls(study, outputs):
            await later(replies)


def stand_in_for(call: Call, high: bool = False) -> StoredCall:
    """A made-up reply, of a low or a high length, so that the calls after it can be counted."""
    text, tokens = call.task.forecast(high)
    if text is None:
        # The key makes each stand-in distinct, as real replies would be for the coder.
        text = call.key.ljust(tokens * 4, ".")
    elif limit := token_limit(call.request):
        text = text[: limit * 4]
    reply = Reply("ok", text)
    return StoredCall(FORMAT, call.key, call.identity, call.request, reply, {}, None, "", 0)
