# A rule for each of `midrib.pipeline.stages`, which takes a shard at a time.

for stage in STAGES:

    rule:
        name:
            stage
        input:
            unpack(ask(Plan.stage_inputs, "key", "shard", stage=stage)),
        output:
            directory(f"results/{{dataset}}/stages/{stage}/{{key}}/{{shard}}"),
        log:
            f"results/{{dataset}}/logs/{stage}/{{key}}/{{shard}}.log",
        conda:
            ENVIRONMENT
        threads: ask(Plan.stage_threads, "shard")
        resources:
            mem_mb=doubling(ask(Plan.stage_memory, "shard", stage=stage)),
        params:
            job=ask(Plan.stage_job, "key", stage=stage),
        script:
            "../../scripts/stage.py"


rule strength:
    input:
        unpack(ask(Plan.strength_inputs, "key")),
    output:
        "results/{dataset}/stages/strength/{key}/found.json",
    log:
        "results/{dataset}/logs/strength/{key}.log",
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        mem_mb=doubling(ask(Plan.pooled_memory, stage="partition")),
    params:
        job=ask(Plan.strength_job, "key"),
    script:
        "../../scripts/strength.py"


rule partition_report:
    input:
        unpack(ask(Plan.partition_report_inputs, "key")),
    output:
        "results/{dataset}/stages/partition_report/{key}/partition.csv",
    log:
        "results/{dataset}/logs/partition_report/{key}.log",
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        mem_mb=doubling(ask(Plan.pooled_memory, stage="train")),
    params:
        job=ask(Plan.partition_report_job, "key"),
    script:
        "../../scripts/partition_report.py"


rule publish_partition:
    input:
        ask(Plan.partition_file, "experiment"),
    output:
        report(
            "results/{dataset}/{experiment}/partition.csv",
            caption="../report/partition.rst",
            category="{dataset}",
            subcategory="{experiment}",
            labels={"file": "partition.csv"},
        ),
    log:
        "results/{dataset}/logs/publish_partition/{experiment}.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../../scripts/copy_file.py"
