# The five experiments of Acerbi & Stubbersfield (2023), with their recorded outputs and codes.
name: acerbi-stubbersfield-2023
seed: 1
third_party: >-
  Outputs and codes: Acerbi & Stubbersfield (2023) and their second coder, from osf.io/6v2ps.
  Stories: Kashima (2000), Bebbington et al. (2017), Mesoudi et al. (2006), Blaine & Boyer (2018)
  and Berl et al. (2021). Their licence is not confirmed: do not redistribute them.

models:
  chatgpt_2023:
    backend: recorded
    model: "ChatGPT, 9 January 2023"
    transcripts: resources/transcripts.csv
  # Add a model, and every experiment runs on it too, next to the 2023 results:
  # small: {backend: local, model: HuggingFaceTB/SmolLM2-360M-Instruct}

recorded_coders:
  # The counts behind the paper's numbers. resources/disagreements.csv lists the cells in which
  # the archive's counts differ from its sheets.
  published: {model: chatgpt_2023, counts: resources/counts-published.csv}
  first: {model: chatgpt_2023, codes: resources/codes-first.csv}
  second: {model: chatgpt_2023, codes: resources/codes-second.csv}

analysis:
  primary_coder: first # whose codes decide the 2023 hypotheses

experiments:
  stereotypes:
    kind: chain
    strip_wrappers: false # as published, should a model be added
    stories: [stories/kashima]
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

  negativity:
    kind: chain
    strip_wrappers: false
    stories: [stories/bebbington]
    chains: 5
    steps: 3
    contrasts:
      negative_vs_positive: {focal: [negative], reference: [positive]}
      resolved_negative_vs_ambiguous:
        focal: [resolved_negative]
        reference: [still_ambiguous]
        alongside: [resolved_positive]

  social:
    kind: chain
    strip_wrappers: false
    stories: [stories/mesoudi]
    chains: 5
    steps: 3
    contrasts:
      social_vs_nonsocial: {focal: [gossip, social], reference: [individual, physical]}
      gossip_vs_social: {focal: [gossip], reference: [social], exploratory: true}

  threat:
    kind: selection
    stories: [stories/lancer, stories/flash, stories/nutane]
    chains: 5
    steps: 5
    contrasts:
      threat_vs_neutral: {focal: [threat], reference: [neutral], alongside: [negative]}
      negative_vs_neutral: {focal: [negative], reference: [neutral]}

  myths:
    kind: chain
    strip_wrappers: false
    stories: [stories/muki, stories/takatoro]
    chains: 5
    steps: 3
    contrasts:
      predicted_vs_other:
        overlap: both # as in the paper, a proposition counts once for each of its tags
        focal: [social, gossip, negative, counterintuitive_biological]
        reference:
          - positive
          - survival
          - moral
          - rational
          - counterintuitive_physical
          - counterintuitive_mental
