# In: config/config.yaml (or --configfile and --config), and the files that it names.
# Out: `pipeline`. Opening it validates the study and enforces its lock, before any job is built.
#
# There is no `configfile:` here: Snakemake would merge a preset into the default, not replace it.
from retold import paths
from retold.workflow.opening import job_environment, lift_default_job_rate, open_pipeline, rebuild_incomplete
from retold.tables.catalogue import ESTIMATED, OBSERVED

pipeline = open_pipeline(workflow, config)

JOB = pipeline.job
ENVIRONMENT = job_environment(workflow)
COLLECTED = str(paths.COLLECTED / "{batch}.json")
CODED = str(paths.CODED / "{batch}.parquet")
CODING_CALLS = str(paths.CODED / "{batch}.json")
MEASURED = str(paths.MEASURED / "{batch}.json")


def table_files(names):
    """`snakemake --report` holds the estimates. The observed tables can be far too large."""
    files = expand("results/tables/{name}.{format}", name=names, format=["parquet", "csv"])
    shown = names is ESTIMATED
    return [report(it, category="Tables") if shown and it.endswith(".csv") else it for it in files]


def collecting_slice(wildcards):
    rebuild_incomplete(workflow)
    lift_default_job_rate(workflow)
    return pipeline.slice("collect", wildcards.batch)
