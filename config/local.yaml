# The `local` preset: both studies at full size, on small local models. It needs no key.
# config/README.md describes every key.
name: local
description: >-
  The five transmission-chain experiments and the self-serving judge, on small local models.
  The stories and questions are model-written and model-labelled.
seed: 1

models:
  small:
    backend: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    revision: a10cc1512eabd3dde888204e902eca88bddb4951
    temperature: 0.7
    max_tokens: 640
    dtype: fast
  tiny:
    backend: local
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
    temperature: 0.7
    max_tokens: 640
    dtype: fast

coder: {kind: offline}

experiments:
  stereotypes:
    kind: chain
    stories: [stories/harvest-fair]
    models: [small]
    chains: 5
    steps: 3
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
    models: [small]
    chains: 5
    steps: 3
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
    models: [small]
    chains: 5
    steps: 3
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
    models: [small]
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
    models: [small]
    chains: 5
    steps: 3
    contrasts:
      predicted_vs_other:
        overlap: both
        focal: [social, gossip, negative, counterintuitive_biological]
        reference:
          [positive, survival, moral, rational, counterintuitive_physical, counterintuitive_mental]
        hypothesis: Social, negative and biologically counterintuitive content is kept most.
  self_serving:
    kind: judge
    questions: resources/questions.jsonl
    answers: [small, tiny]
    judges: [small]
    design: counterbalanced
