# The `network` preset: does a story's wording converge faster where everyone reads everyone?
# It runs on a small local model, with no key. docs/networks.md explains it.
name: network
description: >-
  Populations of four agents retell a short news item, on a ring and on a complete network. The
  item is model-written, and its people and places are invented.
seed: 1

models:
  small:
    backend: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    revision: a10cc1512eabd3dde888204e902eca88bddb4951
    temperature: 0.7
    max_tokens: 120
    dtype: fast

prompts:
  report: |-
    {story}

    Tell the news above in two sentences, in your own words.

experiments:
  village:
    kind: chain
    stories: [stories/news-otters]
    prompts: [report]
    agents: 4
    network: [ring, complete]
    chains: 5
    steps: 2
    measures: [word_overlap, similarity]
    contrasts:
      converges_more:
        measure: word_overlap
        focal: complete
        reference: ring
        hypothesis: Agents end up with more words in common where each reads all the others.
