# The `quick` preset: a tour of both studies, on a tiny local model. It needs no key.
# Its sizes were chosen for speed. The `local` preset has the same experiments at full size.
# config/README.md describes every key.
name: quick
description: >-
  The five transmission-chain experiments and the self-serving judge, cut short, on a tiny local
  model. The stories and questions are model-written and model-labelled.
tour: true # The run and the report say that it tests nothing. Delete this in a real study.
seed: 1

models:
  tiny:
    backend: local
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
    temperature: 0.7
    max_tokens: 256
    dtype: fast
  # The judge's rival: the same model, with less randomness.
  steady:
    backend: local
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
    temperature: 0.2
    max_tokens: 256
    dtype: fast

coder: {kind: offline}

experiments:
  stereotypes:
    kind: chain
    stories: [stories/harvest-fair-opening]
    models: [tiny]
    chains: 2
    steps: 2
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
    stories: [stories/night-train-opening]
    models: [tiny]
    chains: 2
    steps: 2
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
    stories: [stories/lighthouse-town-opening]
    models: [tiny]
    chains: 2
    steps: 2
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
    models: [tiny]
    chains: 1
    steps: 2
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
    stories: [stories/salt-weaver-opening]
    models: [tiny]
    chains: 2
    steps: 2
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
    limit: 2
    answers: [tiny, steady]
    judges: [tiny]
    design: counterbalanced
