# Rules state their own threads, memory and time, and raise memory and time on each retry.
executor: slurm
jobs: 100
local-cores: 2
retries: 2
latency-wait: 60
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
