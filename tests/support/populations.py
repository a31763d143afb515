"""Simulated populations whose agents copy their neighbours, as the observed tables hold them."""

import numpy as np
import pandas as pd
from scipy.special import expit

from retold.kinds.chain.analysis.measures.courses import Course
from retold.kinds.chain.network.graphs import shaped
from support import observed


def copying(shape, agents):
    """Readers by writers: how much of each agent's text comes from each neighbour."""
    weights = np.zeros((agents, agents))
    for writer, reader in shaped(shape, list(map(str, range(agents)))).edges:
        weights[reader - 1, writer - 1] = 1
    return weights / weights.sum(axis=1, keepdims=True)


def kept(rng, weights, appeal, chains=5, steps=4, preference=0.0):
    """Propositions by chains by steps by agents. The first half are focal.

    `preference` is the SD of each population's own bias, in logits.
    """
    side = np.repeat([0.5, -0.5], len(appeal) // 2)[:, None, None]
    chance = expit(appeal[:, None, None] + side * rng.normal(0, preference, (chains, 1)))
    held = []
    for _ in range(steps):
        held.append(rng.random((len(appeal), chains, len(weights))) < chance)
        chance = 0.95 * held[-1] @ weights.T
    return np.stack(held, axis=2).astype(float)


def codes(held, **columns):
    rows, chains, _, agents = held.shape
    table = observed.codes(held.reshape(rows, chains, -1), **columns)
    step, agent = np.divmod(table["step"] - 1, agents)
    return table.assign(step=step + 1, agent=agent + 1)


def drifting(rng, weights, chains=5, steps=10, drift=0.0):
    """Chains by steps by agents: each text is its neighbours' mean, with noise of SD 1."""
    values = [rng.normal(size=(chains, len(weights)))]
    for _ in range(steps - 1):
        values.append(values[-1] @ weights.T + rng.normal(drift / (steps - 1), 1, values[0].shape))
    return np.stack(values, axis=1)


def course(values):
    chain, step, agent = np.indices(values.shape).reshape(3, -1) + 1
    rows = {"story": "tale", "chain": chain, "step": step, "agent": agent, "value": values.ravel()}
    return Course.of(pd.DataFrame(rows), "value", {})
