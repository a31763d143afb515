# What comes from conda-forge. Python libraries are pinned with hashes in requirements.txt.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - uv=0.12
  - pytorch-cpu=2.13.0
  - rpy2=3.6.8
  - r-base=4.5.3
  - r-lme4=2.0_6
  - r-lmertest=3.2_1
  - r-broom
  - r-broom.mixed
  - r-emmeans
  - r-insight
  - r-parameters
  - r-performance
  - r-report
  - r-tibble
