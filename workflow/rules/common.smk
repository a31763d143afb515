# In: config/config.yaml (or --configfile and --config), and the files that it names.
# Out: `pipeline`. Opening it validates the study and enforces its lock, before any job is built.
#
# There is no `configfile:` here: Snakemake would merge a preset into the default, not replace it.
from retold import paths
from retold.workflow.opening import (
    job_environment,
    lift_default_job_rate,
    open_pipeline,
    rebuild_incomplete,
)
from retold.tables.catalogue import ESTIMATED, OBSERVED

pipeline = open_pipeline(workflow, config)


def fixed(value):
    """A parameter that Snakemake does not track. To track one it imports pandas, which is slow."""
    return lambda wildcards, output: value


JOB = fixed(pipeline.job)
ENVIRONMENT = job_environment(workflow)
COLLECTED = (paths.COLLECTED / "{batch}.json").as_posix()
OBSERVED_TABLES = pipeline.tables(OBSERVED)
ESTIMATED_TABLES = pipeline.tables(ESTIMATED)


def table_files(names, suffix):
    return [f"results/tables/{name}.{suffix}" for name in names]


def result_file(rule_name):
    return (paths.WORK / rule_name / "{batch}.json").as_posix()


def kind_job_inputs(rule_name):
    def inputs(wildcards):
        job = pipeline.jobs[rule_name][wildcards.batch]
        return {
            "slice": pipeline.slice(rule_name, job.name),
            "collected": expand(COLLECTED, batch=job.batches),
        }

    return inputs


def collecting_slice(wildcards):
    rebuild_incomplete(workflow)
    lift_default_job_rate(workflow)
    return pipeline.slice("collect", wildcards.batch)
