# The `survey` preset: two classic vignette designs on a small local model. It needs no key.
# config/README.md describes every key.
name: survey
description: >-
  Risky-choice framing and anchoring, on a small local model. The items are model-written, after
  the designs of Tversky and Kahneman (1974, 1981).
seed: 1

models:
  small:
    backend: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    revision: a10cc1512eabd3dde888204e902eca88bddb4951
    temperature: 0.7
    max_tokens: 48

prompts:
  choose: |-
    {text}

    {options}

    Which would you choose? Reply with the letter alone.
  estimate: |-
    {text}

    Begin your reply with "My best guess is", followed by one number.

experiments:
  framing:
    kind: survey
    items: resources/surveys/framing.csv
    models: [small]
    prompts: [choose]
    repeats: 20
    answer: {choice: [A, B]}
    counterbalance: true
    contrasts:
      gain_vs_loss:
        focal: [gain]
        reference: [loss]
        outcome: A
        hypothesis: The sure option is chosen more often when it is put as a gain than as a loss.
  anchoring:
    kind: survey
    items: resources/surveys/anchoring.csv
    models: [small]
    prompts: [estimate]
    repeats: 6
    answer: number
    contrasts:
      high_vs_low:
        focal: [high]
        reference: [low]
        outcome: rank # the items are on different scales
        hypothesis: Estimates are higher after a high random number than after a low one.
