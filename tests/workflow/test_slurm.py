import os
import subprocess

import pytest

from support.study import Study, chain, hosted

pytestmark = pytest.mark.skipif(
    not os.environ.get("RETOLD_TEST_SLURM"), reason="needs the Slurm that tests/cluster.sh starts"
)


def test_a_sharded_study_on_slurm_gives_the_tables_of_a_local_run(provider, tmp_path):
    models = {"lab": hosted(provider, parallel_jobs=3, api_key_env="LAB_KEY")}
    local, cluster = (Study(tmp_path / name, models, {"mood": chain(chains=12)}) for name in "ab")
    local.environment = cluster.environment = {"LAB_KEY": "sk-test-on-the-cluster"}
    local.retold("run", "tables")
    cluster.retold(
        *("run", "tables", "--", "--profile", "slurm", "--config", "shard_size=12"),
        *("--slurm-no-account", "--slurm-status-command", "squeue"),
        *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"),
    )
    jobs = subprocess.check_output(
        ["squeue", "--noheader", "--states=CD", "--format=%k"], text=True
    )
    assert jobs.count("collect_batch") >= 3
    assert len(list(cluster.folder.glob("results/work/collected/*.json"))) == 3
    assert cluster.tables() == local.tables()
    assert len(provider.requests) == 2 * 36
