# From files to checked clouds.


rule simulate:
    output:
        r"results/{dataset}/simulated/simulated_{scene,town|room}_{seed,\d+}.laz",
    log:
        "results/{dataset}/logs/simulate/{scene}_{seed}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(BASE_MB),
    params:
        code=source_hash("midrib.jobs.simulate", "midrib.io.*"),
    script:
        "../../scripts/simulate.py"


rule ingest:
    input:
        ask(Plan.ingest_inputs, "shard"),
    output:
        points=directory("results/{dataset}/stages/ingest/{key}/{shard}"),
        labels=directory("results/{dataset}/stages/labels/{key}/{shard}"),
    log:
        "results/{dataset}/logs/ingest/{key}/{shard}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(ask(Plan.ingest_memory, "shard")),
    params:
        job=ask(Plan.ingest_job, "shard"),
    script:
        "../../scripts/ingest.py"


checkpoint survey:
    input:
        unpack(ask(Plan.survey_inputs)),
    output:
        "results/{dataset}/stages/survey/found.json",
    log:
        "results/{dataset}/logs/survey.log",
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(LABELLING_MB),
    params:
        job=ask(Plan.survey_job),
    script:
        "../../scripts/survey.py"
