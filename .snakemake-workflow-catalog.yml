usage:
  mandatory-flags:
    desc: >-
      The workflow needs the retold package beside Snakemake. In a clone, ./run builds that
      environment and starts Snakemake in it.
    flags: --cores 4
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: false
