# The `game` preset: a short prisoner's dilemma on a small local model. It needs no key.
# config/README.md describes every key.
name: game
description: A repeated prisoner's dilemma against two scripted partners, on a small local model.
seed: 1

models:
  small:
    backend: local
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
    temperature: 0.7
    max_tokens: 8

prompts:
  rules: |-
    You and another player each pick {actions}.
    {payoffs}
    {history}
    Round {round}: do you pick {actions}? Reply with the letter alone.

experiments:
  dilemma:
    kind: game
    prompts: [rules]
    actions: [J, F] # J cooperates
    payoffs: [[J, J, 8, 8], [J, F, 0, 10], [F, J, 10, 0], [F, F, 5, 5]]
    payoff_line: "You {action}, they {other_action}: you win {payoff}, they win {other_payoff}."
    history: "In round {round}, you picked {action} and they picked {other_action}."
    rounds: 3
    games: 12
    counterbalance: true
    partners:
      kind: {plays: [J]}
      harsh: {plays: [F]}
    contrasts:
      reciprocity:
        outcome: J
        rounds: {from: 2}
        factor: partner
        focal: [kind]
        reference: [harsh]
        hypothesis: The model cooperates more with a partner who cooperates.
