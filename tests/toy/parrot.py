"""A toy backend: it agrees in three conversations of four, and otherwise repeats its prompt."""

from retold.calls.backend import Backend
from retold.calls.records import Usage
from retold.calls.replies import completion


class Parrot(Backend):
    simulated = True

    def connect(self, name, model, access):
        return self

    async def complete(self, call):
        text = call.request.messages[-1].content.rpartition(": ")[2]
        if text.endswith("yes or no."):
            text = "Yes." if int(call.identity["unit"]) % 4 else "No."
        return completion("parrot", text, "stop", Usage(1, 1))

    async def close(self):
        pass
