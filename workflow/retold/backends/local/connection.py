"""Gathers the calls that are waiting, across units and experiments, and runs them as a batch."""

import asyncio
import threading

from retold.calls.records import Call, RawReply
from retold.core.machine import require_local_libraries
from retold.study.records import Access, Model

# Long enough for every unit whose last turn just ended to ask for its next.
GATHERING_SECONDS = 0.05
# Local models take turns: two at once would fight for the same cores.
ONE_AT_A_TIME = threading.Lock()


class LocalConnection:
    def __init__(self, name: str, model: Model, access: Access) -> None:
        require_local_libraries(f"The local model '{name}'")
        from retold.backends.local.chat_model import ChatModel

        self._model = ChatModel(name, model, access)
        self._waiting: list[tuple[Call, asyncio.Future[RawReply]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def complete(self, call: Call) -> RawReply:
        future: asyncio.Future[RawReply] = asyncio.get_running_loop().create_future()
        self._waiting.append((call, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await future

    async def close(self) -> None:
        self._model.stop.set()
        if self._worker:
            await self._worker

    async def _work(self) -> None:
        while self._waiting and not self._model.stop.is_set():
            await asyncio.sleep(GATHERING_SECONDS)
            batch, self._waiting = self._waiting, []
            try:
                await asyncio.to_thread(self._run, batch)
            except Exception as error:
                for _, future in batch:
                    if not future.done():
                        future.set_exception(error)

    def _run(self, batch: list[tuple[Call, asyncio.Future[RawReply]]]) -> None:
        with ONE_AT_A_TIME:
            for index, raw in self._model.reply_to([call for call, _ in batch]):
                future = batch[index][1]
                future.get_loop().call_soon_threadsafe(_deliver, future, raw)


def _deliver(future: asyncio.Future[RawReply], raw: RawReply | Exception) -> None:
    if future.done():
        return
    if isinstance(raw, Exception):
        future.set_exception(raw)
    else:
        future.set_result(raw)
