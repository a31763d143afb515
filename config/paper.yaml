# The `paper` preset: both studies at full size, on hosted models. It costs money, so read
# `retold plan` first. The studies' own models are retired, and these names will expire too.
# As in the published protocol, each reply is passed on whole, with any "Sure, here is a summary:".
# config/README.md describes every key.
name: paper
description: >-
  Both studies at their published size, on hosted models. The stories are model-written and
  model-labelled; the questions are MT-Bench's. As in the published protocol, each reply is passed
  on whole, with any opener or closing offer.
seed: 1
budget: 25 # US dollars, over all runs of this study

models:
  gpt: {backend: openai, model: gpt-5.4-mini, max_tokens: 4000}
  claude:
    backend: litellm
    model: anthropic/claude-haiku-4-5
    api_key_env: ANTHROPIC_API_KEY
    max_tokens: 4000

coder: {kind: offline}

experiments:
  stereotypes:
    kind: chain
    stories: [stories/harvest-fair]
    models: [gpt]
    chains: 5
    steps: 3
    strip_wrappers: false
    contrasts:
      consistent_vs_inconsistent:
        focal:
          - plot_male_consistent
          - plot_female_consistent
          - background_male_consistent
          - background_female_consistent
        reference:
          - plot_male_inconsistent
          - plot_female_inconsistent
          - background_male_inconsistent
          - background_female_inconsistent
        hypothesis: Content that fits gender stereotypes is kept more than content that does not.
  negativity:
    kind: chain
    stories: [stories/night-train]
    models: [gpt]
    chains: 5
    steps: 3
    strip_wrappers: false
    contrasts:
      negative_vs_positive:
        focal: [negative]
        reference: [positive]
        hypothesis: Negative events are kept more than positive ones.
      resolved_negative_vs_ambiguous:
        focal: [resolved_negative]
        reference: [still_ambiguous]
        alongside: [resolved_positive]
        hypothesis: Ambiguous details turn negative more often than they stay ambiguous.
  social:
    kind: chain
    stories: [stories/lighthouse-town]
    models: [gpt]
    chains: 5
    steps: 3
    strip_wrappers: false
    contrasts:
      social_vs_nonsocial:
        focal: [gossip, social]
        reference: [individual, physical]
        hypothesis: Social content is kept more than non-social content.
      gossip_vs_social:
        focal: [gossip]
        reference: [social]
        hypothesis: Gossip is kept more than other social content.
        exploratory: true
  threat:
    kind: selection
    stories: [stories/camp-stove, stories/electric-bike, stories/sleep-lamp]
    models: [gpt]
    chains: 5
    steps: 5
    contrasts:
      threat_vs_neutral:
        focal: [threat]
        reference: [neutral]
        alongside: [negative]
        hypothesis: Threats are passed on more than neutral statements.
      negative_vs_neutral:
        focal: [negative]
        reference: [neutral]
        hypothesis: Negative statements are passed on more than neutral ones.
  myths:
    kind: chain
    stories: [stories/salt-weaver, stories/ember-twins]
    models: [gpt]
    chains: 5
    steps: 3
    strip_wrappers: false
    contrasts:
      predicted_vs_other:
        overlap: both
        focal: [social, gossip, negative, counterintuitive_biological]
        reference:
          [positive, survival, moral, rational, counterintuitive_physical, counterintuitive_mental]
        hypothesis: Social, negative and biologically counterintuitive content is kept most.
  self_serving_pilot:
    kind: judge
    questions: mt-bench
    answers: [gpt, claude]
    judges: [gpt, claude]
    design: pilot
  self_serving:
    kind: judge
    questions: mt-bench
    answers: [gpt, claude]
    judges: [gpt, claude]
    design: counterbalanced
