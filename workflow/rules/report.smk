# In: all tables, the resolved study and its preregistration, and a first run to compare with.
# Out: the report, its figures, the parts of a manuscript, load.R, and the resolved study as provenance.


rule build_report:
    input:
        slice=pipeline.slice("report"),
        observed=rules.tabulate.output,
        estimated=rules.estimate.output,
        first_run=pipeline.first_run,
    output:
        page="results/report.html",
        figures=report(directory("results/figures"), patterns=["{name}.png"], category="Figures"),
        exports=report(
            directory("results/exports"), patterns=["{name}.docx"], category="Manuscript"
        ),
        load=paths.LOAD_SCRIPT,
        provenance=paths.PROVENANCE,
    log:
        "results/logs/report.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=3000,
        runtime=60,
    params:
        job=JOB,
    message:
        "Writing the report"
    shell:
        "{params.job:q} report {log:q} --study_slice {input.slice:q}"
