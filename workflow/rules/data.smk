# From files to checked clouds.


rule simulate:
    output:
        r"results/{dataset}/simulated/simulated_{scene,town|room}_{seed,\d+}.laz",
    log:
        LOGS + "simulate/{scene}_{seed}.log",
    params:
        code=source_hash("midrib.jobs.simulate", "midrib.io.*"),
    script:
        "../../scripts/simulate.py"


rule ingest:
    input:
        ask(Plan.ingest_inputs, "shard"),
    output:
        points=directory(STAGES + "ingest/{key}/{shard}"),
        labels=directory(STAGES + "labels/{key}/{shard}"),
    log:
        LOGS + "ingest/{key}/{shard}.log",
    resources:
        mem_mb=ask(Plan.ingest_memory, "shard"),
    params:
        job=ask(Plan.ingest_job, "shard"),
    script:
        "../../scripts/ingest.py"


checkpoint survey:
    input:
        unpack(ask(Plan.survey_inputs)),
    output:
        STAGES + "survey/found.json",
    log:
        LOGS + "survey.log",
    threads: 8
    params:
        job=ask(Plan.survey_job),
    script:
        "../../scripts/survey.py"
