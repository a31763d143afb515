# In: one batch of chains or questions.
# Out: its replies as rows. The replies themselves go to resources/responses/, which is no rule's
# output, so Snakemake never deletes one and a rerun pays for nothing twice.


rule collect_batch:
    input:
        slice=collecting_slice,
        downloads=lambda wildcards: pipeline.downloads(wildcards.batch),
    output:
        collected=COLLECTED,
    log:
        "results/logs/collect/{batch}.log",
    conda:
        ENVIRONMENT
    threads: pipeline.threads("collect")
    resources:
        **pipeline.resources("collect"),
    params:
        job=JOB,
    shell:
        "{params.job:q} collect {log:q} --study_slice {input.slice:q} --collected {output.collected:q}"
