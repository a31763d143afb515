"""From claims to the statements that are looked for."""

from collections.abc import Sequence

from retold.errors import Problem, RetoldError
from retold.kinds.chain.coders.offline.signals import Matcher, Target
from retold.kinds.chain.coding.notation import Statement, is_notation, spell_out
from retold.kinds.chain.coding.records import Claim
from retold.text.networks import Networks
from retold.text.passages import MOST_CLAIM_TOKENS, WORD


def targets_for(claims: Sequence[Claim], matcher: Matcher, networks: Networks) -> list[Target]:
    """A target for each claim. Only numbered claims in notation depend on one another."""
    if problems := [problem for claim in claims for problem in _problems(claim, networks)]:
        raise RetoldError(*problems)
    by_id = {claim.id: _wording(claim) for claim in claims}
    statements = [
        _statement(claim, by_id, networks)._replace(ambiguous=claim.ambiguous) for claim in claims
    ]
    numbered = [
        index
        for index, claim in enumerate(claims)
        if claim.id.isdecimal() and is_notation(claim.text)
    ]
    numbered.sort(key=lambda index: int(claims[index].id))
    others = sorted(set(range(len(claims))) - set(numbered))
    targets: dict[int, Target] = {}
    for group, in_order in ((numbered, True), (others, False)):
        found = matcher.targets([statements[index] for index in group], in_order)
        targets.update(zip(group, found, strict=True))
    return [targets[index] for index in range(len(claims))]


def _wording(claim: Claim) -> str:
    return claim.gloss.strip() or claim.text.strip()


def _statement(claim: Claim, by_id: dict[str, str], networks: Networks) -> Statement:
    """The fullest spelling that the networks can read whole."""
    text = _wording(claim)
    for statement in (spell_out(text, by_id), spell_out(text, {})):
        if networks.tokens(statement.text) <= MOST_CLAIM_TOKENS:
            return statement
    return Statement(text, text)


def _problems(claim: Claim, networks: Networks) -> list[Problem]:
    if not WORD.search(_wording(claim)):
        return [Problem(f"Proposition '{claim.id}' has no words.", "Write it as a sentence.")]
    wordings = (_wording(claim), claim.negative_reading, claim.positive_reading)
    if any(
        len(text) > 20 * MOST_CLAIM_TOKENS or networks.tokens(text) > MOST_CLAIM_TOKENS
        for text in wordings
    ):
        return [
            Problem(
                f"Proposition '{claim.id}' is longer than the {MOST_CLAIM_TOKENS} tokens (about "
                "180 words) that the offline coder reads.",
                "Split it into propositions of one sentence each.",
            )
        ]
    return []
