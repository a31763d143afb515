# In: every batch's stories or questions, and the prompts' templates.
# Out: each prompt that depends on no reply, exactly as it will be sent. No model is called.
# The later ones are in the table `prompts`, once their replies are in.
# Collecting does not take this file as an input, or one batch's new prompt would rerun them all.


rule prompts:
    input:
        slices=[pipeline.slice("collect", batch) for batch in pipeline.batches],
        downloads=pipeline.downloads(*pipeline.batches),
    output:
        prompts=report(paths.FIRST_PROMPTS.as_posix(), category="Prompts"),
    log:
        "results/logs/prompts.log",
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        job=JOB,
        lists=pipeline.lists("slices"),
    shell:
        "{params.job:q} prompts {log:q} --out {output.prompts:q} --lists {params.lists:q}"
