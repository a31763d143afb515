# One experiment on your own stories. config/README.md describes every key.
# After any change, run `retold check`.
name: $study
seed: 1
$budget
models:
  # $about_model
  $model:
    $settings

prompts:
  # What the model is told at each step. {story} stands for the text that it is given.
  summarize: |-
    $prompt

# What decides whether a retelling has kept a proposition. `offline` reads for meaning, and
# `lexical` only matches words.
coder: {kind: $coder}

experiments:
  retelling:
    kind: chain
    stories: [$stories]
    models: [$model]
    prompts: [summarize]
    chains: $chains # how many times each story is passed on from the start
    steps: 3 # how many retellings, one of another, make a chain
    contrasts:
      # Your hypothesis, in terms of your own tags.
      $contrasts
