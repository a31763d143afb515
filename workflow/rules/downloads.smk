# In: the network.
# Out: MT-Bench's questions in resources/, and models in the Hugging Face cache.
# Both run where Snakemake does, since a cluster's nodes may have no network.


rule fetch_questions:
    output:
        questions=paths.MT_BENCH_QUESTIONS,
    log:
        "results/logs/fetch_questions.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        job=JOB,
    shell:
        "{params.job:q} retold.kinds.judge.fetch {log:q} --questions {output.questions:q}"


rule download_models:
    input:
        slice=pipeline.slice("tabulate"),
    log:
        "results/logs/download_models.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=120,
    params:
        job=JOB,
    shell:
        "{params.job:q} download {log:q} --study_slice {input.slice:q}"
