import json
from pathlib import Path

from demarcate.workflow.job_process import as_job

with as_job(Path(snakemake.log[0]), snakemake.threads) as log:
    from demarcate.workflow.execute import execute

    log += execute(json.loads(snakemake.params.order))
