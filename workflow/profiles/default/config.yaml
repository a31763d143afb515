# What `retold run` gives Snakemake. Another profile, and the command line, take precedence.
cores: 4
# One call that keeps failing must not hold up the chains of other jobs.
keep-going: true
scheduler: greedy
