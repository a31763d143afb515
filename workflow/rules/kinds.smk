# The rules that the study's kinds add, such as a chain's `code_batch` and `measure`.
# In: some batches of replies, and the job's slice of the study.
# Out: what the job found in them, and the keys of any calls that it made.


for rule_name, module_name in pipeline.modules.items():

    rule:
        name:
            rule_name
        input:
            unpack(kind_job_inputs(rule_name)),
        output:
            result=result_file(rule_name),
        log:
            f"results/logs/{rule_name}/{{batch}}.log",
        conda:
            ENVIRONMENT
        threads: pipeline.threads(rule_name)
        resources:
            **pipeline.resources(rule_name),
        params:
            job=fixed([*pipeline.job, module_name]),
            lists=pipeline.lists("collected"),
        shell:
            "{params.job:q} {log:q} --study_slice {input.slice:q}"
            " --lists {params.lists:q} --result {output.result:q}"
