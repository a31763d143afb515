# In: the design as it was registered, where a study has left it after data existed.
# Out: that design's effects, from the stored replies alone. No model is called.


rule as_registered:
    input:
        slice=lambda wildcards: pipeline.slice("registered"),
        tables=rules.tabulate.output.parquet,
    output:
        effects=directory(paths.RECOMPUTED),
    log:
        "results/logs/as_registered.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=4000,
        runtime=720,
    params:
        job=JOB,
    shell:
        "{params.job:q} retold.workflow.as_registered {log:q} --study_slice {input.slice:q}"
        " --effects {output.effects:q}"
