# retold run -- --profile slurm
# Copy this folder to set your cluster's partition and account, or to ask for a GPU.
executor: slurm
jobs: 50
cores: 512
local-cores: 1
latency-wait: 60
keep-going: true

resources:
  # On one machine local models take turns. On a cluster each job has cores of its own.
  local_models: 1000

# default-resources:
#   slurm_partition: normal
#   slurm_account: my-lab
# set-resources:
#   collect_batch: {gpu: 1, mem_mb: 32000}
