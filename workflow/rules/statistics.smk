# In: the observed tables, the contrasts and the analysis settings.
# Out: the estimated tables, an R script that refits the mixed models, and the data dictionary.


rule estimate:
    input:
        slice=pipeline.slice("estimate"),
        tables=rules.tabulate.output.parquet,
        registered=pipeline.registered,
        recomputed=pipeline.recomputed,
    output:
        parquet=table_files(ESTIMATED_TABLES, "parquet"),
        # `snakemake --report` holds these. The observed tables can be far too large.
        csv=[report(it, category="Tables") for it in table_files(ESTIMATED_TABLES, "csv")],
        refit=paths.REFIT_SCRIPT,
        dictionary=paths.DICTIONARY,
    log:
        "results/logs/estimate.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=3000,
        runtime=240,
    params:
        job=JOB,
        tables=fixed(ESTIMATED_TABLES),
    message:
        "Testing the hypotheses"
    shell:
        "{params.job:q} estimate {log:q} --study_slice {input.slice:q} --table_names {params.tables}"
        " --registered {input.registered:q} --recomputed {input.recomputed:q}"
