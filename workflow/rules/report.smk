# In: all tables, the resolved study and its preregistration, and a first run to compare with.
# Out: the report, its figures, tables for a manuscript, and the resolved study as provenance.


rule build_report:
    input:
        slice=pipeline.slice("report"),
        observed=rules.tabulate.output,
        estimated=rules.estimate.output,
        first_run=pipeline.first_run,
    output:
        page="results/report.html",
        figures=directory("results/figures"),
        exports=directory("results/exports"),
        provenance=paths.PROVENANCE,
    log:
        "results/logs/report.log",
    conda:
        "../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=3000,
        runtime=60,
    params:
        job=JOB,
    shell:
        "{params.job} report {log:q} {input.slice:q}"
