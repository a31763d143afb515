"""What the Snakefile knows: the study, cut into a slice for each job."""
