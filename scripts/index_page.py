from pathlib import Path

from demarcate.workflow.job_process import as_job

with as_job(Path(snakemake.log[0]), snakemake.threads):
    from demarcate.report.pages import write_index_page

    write_index_page(Path(snakemake.output[0]).parent)
