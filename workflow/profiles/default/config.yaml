# What `retold run` gives Snakemake. Options on the command line take precedence.
cores: 4
scheduler: greedy
quiet: [rules, host]
