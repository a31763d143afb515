"""A resolved game."""

from collections.abc import Sequence
from typing import Literal, Self

from msgspec import Struct, field
from msgspec.structs import replace

from retold.study.records import Condition, CrossedExperiment, Hypothesis, Study

# The outcomes that are no action: the points of a round, and both players choosing alike.
PAYOFF, MATCH = "payoff", "match"
# The agent whom a game with partners is about. The partner is agent 2.
PLAYER = 1


class Partner(Struct, frozen=True):
    how: Literal["plays", "cycles", "copies", "model"]
    actions: tuple[str, ...] = ()
    model: str = ""
    # A model's own prompt, if it does not get the player's.
    template: str = ""
    # Whether that model can answer one prompt in several ways.
    varies: bool = False

    def move(self, seen: Sequence[str]) -> str:
        """A scripted partner's next action, given those of the player so far."""
        if self.how == "copies":
            return seen[-1] if seen else self.actions[0]
        count = len(self.actions)
        return self.actions[
            len(seen) % count if self.how == "cycles" else min(len(seen), count - 1)
        ]

    @property
    def described(self) -> str:
        """Completes "The partner ..."."""
        listed, last = ", ".join(self.actions), "".join(self.actions[-1:])
        return {
            "plays": f"played {listed}, and then kept to {last}"
            if self.actions[1:]
            else f"always played {last}",
            "cycles": f"played {listed} in a cycle",
            "copies": f"opened with {last}, and then copied the player's last move",
            "model": f"was the model {self.model}",
        }[self.how]


class Contrast(Struct, frozen=True):
    # The actions that are counted, or PAYOFF, or MATCH.
    outcome: tuple[str, ...]
    # None chosen means all the rounds of a game, and each agent's last move in a population.
    rounds: tuple[int, ...] = ()
    # None chosen means all.
    partners: tuple[str, ...] = ()
    # It is set against a number, each agent's first move, other rounds, or a factor's other side.
    against: float = 0
    alone: bool = False
    other_rounds: tuple[int, ...] = ()
    factor: str = ""
    focal: tuple[str, ...] = ()
    reference: tuple[str, ...] = ()


class RecordedMove(Struct, frozen=True, array_like=True):
    partner: str
    game: int
    round: int
    agent: int
    other_agent: int
    text: str
    # The partner's action or its reply. Blank if the table does not give it.
    other_action: str = ""
    participant: str = ""


class Game(CrossedExperiment, frozen=True, tag="game"):
    actions: tuple[str, ...]
    # The first player's action, the second's, the first player's points, and the second's.
    payoffs: tuple[tuple[str, str, float, float], ...]
    rounds: int
    # For each partner in each cell; or how many populations a cell has.
    games: int
    # The words for one earlier round, for none, and for one row of the payoffs.
    history: str
    no_history: str
    payoff_line: str
    partners: dict[str, Partner] = field(default_factory=dict)
    # 0 in a game with partners.
    agents: int = 0
    # How many of its latest meetings an agent is shown. None is all.
    memory: int | None = None
    # The share of moves that makes a convention.
    convention: float = 0.9
    # Of `order` and `labels`.
    counterbalance: tuple[str, ...] = ()
    contrasts: dict[str, Contrast] = field(default_factory=dict)
    # By the recorded model's name.
    recorded: dict[str, tuple[RecordedMove, ...]] = field(default_factory=dict)

    def with_tests(self, tests: dict[str, Hypothesis]) -> Self:
        return replace(self, hypotheses=tests, contrasts={it: self.contrasts[it] for it in tests})

    def without_recordings(self) -> Self:
        return replace(self, recorded=dict.fromkeys(self.recorded, ()))

    def models_behind(self, cell: Condition, study: Study) -> tuple[str, ...]:
        return cell.relay if cell.model in self.recorded else (*cell.relay, *self.partner_models)

    def called_models(self) -> dict[str, float | None]:
        live = any(cell.model not in self.recorded for cell in self.conditions)
        return dict.fromkeys(self.partner_models if live else ()) | super().called_models()

    def prompt_texts(self) -> dict[str, str]:
        texts = super().prompt_texts()
        texts |= {f"Partner's prompt: {name}": it.template for name, it in self.partners.items()}
        for name, line in (("history", self.history), ("payoffs", self.payoff_line)):
            if self.shows(name):
                texts[f"Each line of {{{name}}}"] = line
        return texts | ({"In place of an empty {history}": self.no_history} if self.shows() else {})

    @property
    def partner_models(self) -> list[str]:
        return [it.model for it in self.partners.values() if it.model]

    @property
    def unit_name(self) -> str:
        return "populations" if self.agents else "games"

    def shows(self, placeholder: str = "history") -> bool:
        """Whether any prompt has this placeholder."""
        speakers: list[Condition | Partner] = [*self.conditions, *self.partners.values()]
        return any(f"{{{placeholder}}}" in it.template for it in speakers)

    def points(self, second: bool = False) -> dict[tuple[str, str], tuple[float, float]]:
        """One player's payoff and the other's, by that player's action and the other's."""
        if second:
            return {(b, a): (y, x) for a, b, x, y in self.payoffs}
        return {(a, b): (x, y) for a, b, x, y in self.payoffs}

    @property
    def is_symmetric(self) -> bool:
        return self.points() == self.points(second=True)

    def calls_a_game(self, partner: str = "") -> int:
        players = self.agents // 2 * 2 or (2 if self.partners[partner].model else 1)
        return players * self.rounds
