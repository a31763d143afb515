# In: every batch's replies, what the kinds' own rules found, people's sheets, and the tags.
# Out: the observed tables, as Parquet and CSV.


rule tabulate:
    input:
        **{name: expand(result_file(name), batch=jobs) for name, jobs in pipeline.jobs.items()},
        slice=pipeline.slice("tabulate"),
        collected=expand(COLLECTED, batch=pipeline.batches),
        sheets=pipeline.sheets,
    output:
        parquet=table_files(OBSERVED_TABLES, "parquet"),
        csv=table_files(OBSERVED_TABLES, "csv"),
        calls_made=paths.CALLS_MADE,
    log:
        "results/logs/tabulate.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=3000,
        runtime=60,
    params:
        job=JOB,
        tables=fixed(OBSERVED_TABLES),
        lists=pipeline.lists("collected", *pipeline.jobs),
    message:
        "Writing the tables"
    shell:
        "{params.job:q} tabulate {log:q} --study_slice {input.slice:q} --lists {params.lists:q}"
        " --table_names {params.tables}"
