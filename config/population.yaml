# The `population` preset: a naming game on a small local model. It needs no key.
# config/README.md describes every key.
name: population
description: Small populations of a small local model try to agree on a name.
seed: 1

models:
  small:
    backend: local
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
    temperature: 0.7
    max_tokens: 8

prompts:
  naming: |-
    You win if you and your partner pick the same letter.
    {history}
    Do you pick {actions}? Reply with the letter alone.

experiments:
  naming:
    kind: game
    prompts: [naming]
    actions: [Q, M]
    payoffs: [[Q, Q, 100, 100], [Q, M, -50, -50], [M, Q, -50, -50], [M, M, 100, 100]]
    history: "You picked {action}, and your partner picked {other_action}."
    agents: 4
    memory: 2
    rounds: 5
    games: 10
    contrasts:
      collective_bias:
        outcome: M
        against: alone
        direction: two_sided
        hypothesis: Populations end on M more or less often than their agents choose it alone.
