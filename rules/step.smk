rule step:
    """What all steps share. Each method's rules add their outputs and environment."""
    input:
        jobs.inputs,
    log:
        "logs/step.log",
    conda:
        "../envs/omics.yaml"
    threads: jobs.threads
    resources:
        mem_mb=jobs.memory_mb,
        runtime=jobs.minutes,
        gpu=jobs.gpus,
    params:
        order=jobs.order,
    script:
        "../scripts/step.py"
