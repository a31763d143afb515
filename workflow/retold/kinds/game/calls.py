"""Plays the games. Each move is a fresh call, and waits only for its own agent's last meeting."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from retold.answers.forms import Choice
from retold.calls.records import Identity, ReplySource
from retold.calls.running import Unit
from retold.collecting.batches import Batch, Work
from retold.collecting.rows import Collected, Response
from retold.collecting.turns import Turns, side_by_side
from retold.core.files import digest
from retold.kinds.game.design import PLAYER, Game, RecordedMove
from retold.kinds.game.tasks import MoveTask
from retold.kinds.game.views import Meeting, labels_shown, prompt_for, remembered, shuffled
from retold.reading.transcripts import RecordedRow
from retold.study.records import Study
from retold.tables.columns import TableRow

# A meeting's round, its first player and its second.
Pairing = tuple[int, int, int]


def works(name: str, design: Game, study: Study) -> Iterator[Work]:
    for cell in design.conditions:
        own = replace(design.with_tests({}), conditions=(cell,), recorded={}, convention=1.0)
        work = partial(Work, f"game-{cell.model}", name, cell=cell)
        if moves := design.recorded.get(cell.model):
            yield work(replace(own, recorded={cell.model: moves}, counterbalance=()), len(moves), 1)
            continue
        for partners in [{key: it} for key, it in design.partners.items()] or [{}]:
            yield work(replace(own, partners=partners), own.calls_a_game(*partners), design.games)


def units(work: Work, batch: Batch, directory: Path) -> list[Unit[Collected]]:
    design = work.design
    assert isinstance(design, Game)
    games: dict[tuple[str, int], list[RecordedMove]] = defaultdict(list)
    for moves in design.recorded.values():
        for move in moves:
            games[move.partner, move.game].append(move)
    planned = ((next(iter(design.partners), ""), it + 1) for it in range(work.start, work.stop))

    async def run(partner: str, game: int, replies: ReplySource) -> Collected:
        return await Play(work, batch, partner, game, games.get((partner, game), ()), replies).run()

    return [partial(run, *place) for place in games or planned]


def recorded_rows(design: Game, model: str) -> Iterator[RecordedRow]:
    for it in design.recorded[model]:
        said = {"text": it.text, "participant": it.participant or None}
        yield {**place_of(it.partner, it.game, it.round, it.agent), **said}


def place_of(partner: str, game: int, number: int, agent: int) -> Identity:
    place: Identity = {"partner": partner} if partner else {}
    return place | {"game": game, "round": number, "agent": agent}


class Play:
    """One game of two players, or one population."""

    def __init__(
        self,
        work: Work,
        batch: Batch,
        partner: str,
        game: int,
        recorded: Sequence[RecordedMove],
        replies: ReplySource,
    ) -> None:
        assert isinstance(work.design, Game) and work.cell
        self.design, self.cell, self.batch = work.design, work.cell, batch
        self.partner, self.game, self.recorded = partner, game, recorded
        self.turns = Turns(replies, work.experiment, work.cell, f"{partner} {game}".strip())
        # By round and agent: the action, or None if it could not be read; and the reply.
        self.chosen: dict[tuple[int, int], tuple[str | None, Response | None]] = {}
        self.ready: dict[tuple[int, int], asyncio.Event] = defaultdict(asyncio.Event)
        self.moves: list[TableRow] = []

    def pairings(self) -> list[Pairing]:
        design, rounds = self.design, range(1, self.design.rounds + 1)
        if not design.agents:
            return [(number, PLAYER, PLAYER + 1) for number in rounds]
        if self.recorded:
            # A meeting's first row has its first player.
            met: dict[object, Pairing] = {}
            for it in self.recorded:
                pair = it.round, min(it.agent, it.other_agent)
                met.setdefault(pair, (it.round, it.agent, it.other_agent))
            return sorted(met.values(), key=lambda it: it[0])
        agents, seed = range(1, design.agents + 1), (self.batch.seed, self.game)
        orders = ((number, shuffled(agents, *seed, number)) for number in rounds)
        return [(n, *pair) for n, it in orders for pair in zip(it[::2], it[1::2], strict=False)]

    async def run(self) -> Collected:
        calls_both = bool(self.design.agents or self.partner_model)
        meetings = defaultdict(list)
        for at, (number, first, second) in enumerate(self.pairings()):
            meetings[first].append((number, second, False, at * (1 + calls_both) + 1))
            meetings[second].append((number, first, True, at * 2 + 2))

        async def live(agent: int) -> None:
            try:
                await self.live(agent, meetings[agent])
            finally:
                # Whoever waits for an agent whose call failed stops there; the rest go on.
                for number, *_ in meetings[agent]:
                    self.ready[number, agent].set()

        await side_by_side(map(live, meetings))
        moves = sorted(self.moves, key=lambda it: it["turn"])
        return Collected(self.turns.collected().responses, {"moves": moves})

    @property
    def partner_model(self) -> str:
        return "" if self.recorded or not self.partner else self.design.partners[self.partner].model

    async def live(self, agent: int, meetings: Sequence[tuple[int, int, bool, int]]) -> None:
        """Each of an agent's meetings has its round, the other agent, its seat and its turn."""
        history: list[Meeting] = []
        parents: list[Response] = []
        for number, other, second, turn in meetings:
            if second and self.partner and not self.partner_model:
                action, reply = self.scripted(number, history), None
            else:
                action, reply = await self.ask(agent, number, second, turn, history, parents)
            self.chosen[number, agent] = action, reply
            self.ready[number, agent].set()
            await self.ready[number, other].wait()
            if (number, other) not in self.chosen:
                return
            theirs, their_reply = self.chosen[number, other]
            won = self.design.points(second)[action, theirs] if action and theirs else None
            if reply:
                met = {"action": action, "other_action": theirs, "other_agent": other}
                self.note(
                    reply, met | dict(zip(("payoff", "other_payoff"), won or (), strict=False))
                )
            if action and theirs and won:
                history.append(Meeting(number, action, theirs, *won))
                parents = [it for it in (reply, their_reply) if it]
            elif self.partner:
                return

    def scripted(self, number: int, history: Sequence[Meeting]) -> str | None:
        """What a recorded table says that the partner did, or else what its script says."""
        given = next((it.other_action for it in self.recorded if it.round == number), "")
        script = self.design.partners.get(self.partner)
        if given or not script or script.model:
            task = MoveTask(form=Choice(self.design.actions), actions=self.design.actions)
            return task.pass_on(given).get("answer")
        return script.move([it.other_action for it in history])

    async def ask(
        self,
        agent: int,
        number: int,
        second: bool,
        turn: int,
        history: Sequence[Meeting],
        parents: Sequence[Response],
    ) -> tuple[str | None, Response]:
        design, cell = self.design, self.cell
        labels = labels_shown(design, self.game, self.batch.seed, number, agent)
        seen = tuple(it.other_action for it in remembered(design, history))
        task = MoveTask(form=Choice(tuple(labels.values())), actions=tuple(labels), seen=seen)
        place, model = place_of(self.partner, self.game, number, agent), cell.model
        if second and self.partner:
            # A partner's first prompt is the same in every cell, but must be a draw of its own.
            player, partner = self.batch.models[model], design.partners[self.partner]
            told = cell.template, cell.system_message, cell.temperature
            place["relay"] = digest([player.model, player.base_url, player.settings, told])[:16]
            template, model = partner.template or cell.template, partner.model
            cell = replace(cell, template=template, system_message="", temperature=None)
        prompt = cell.template and prompt_for(
            cell.template, design, labels, second, number, history
        )
        reply = await self.turns.take(
            prompt,
            speaker=f"agent {agent}" if design.agents else "partner" if second else "player",
            parents=parents,
            task=task,
            model=model,
            place=place,
            cell=cell,
            number=turn,
        )
        return next((it for it, label in labels.items() if label == reply.answer), None), reply

    def note(self, reply: Response, outcome: TableRow) -> None:
        copied = (
            "experiment",
            "model",
            "condition",
            "unit",
            "turn",
            "participant",
            "problem",
            "key",
        )
        row = {name: getattr(reply, name) for name in copied}
        self.moves.append(row | reply.place | outcome | {"label": reply.answer})
