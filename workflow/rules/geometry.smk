# The stages of `midrib.pipeline.stages`, a shard at a time.


rule prepare:
    input:
        unpack(ask(Plan.stage_inputs, "key", "shard", stage="prepare")),
    output:
        directory(STAGES + "prepare/{key}/{shard}"),
    log:
        LOGS + "prepare/{key}/{shard}.log",
    threads: 4
    resources:
        mem_mb=ask(Plan.stage_memory, "shard", stage="prepare"),
    params:
        job=ask(Plan.stage_job, "key", stage="prepare"),
    script:
        "../../scripts/stage.py"


rule ground:
    input:
        unpack(ask(Plan.stage_inputs, "key", "shard", stage="ground")),
    output:
        directory(STAGES + "ground/{key}/{shard}"),
    log:
        LOGS + "ground/{key}/{shard}.log",
    threads: 4
    resources:
        mem_mb=ask(Plan.stage_memory, "shard", stage="ground"),
    params:
        job=ask(Plan.stage_job, "key", stage="ground"),
    script:
        "../../scripts/stage.py"


rule normals:
    input:
        unpack(ask(Plan.stage_inputs, "key", "shard", stage="normals")),
    output:
        directory(STAGES + "normals/{key}/{shard}"),
    log:
        LOGS + "normals/{key}/{shard}.log",
    threads: 4
    resources:
        mem_mb=ask(Plan.stage_memory, "shard", stage="normals"),
    params:
        job=ask(Plan.stage_job, "key", stage="normals"),
    script:
        "../../scripts/stage.py"


rule medial:
    input:
        unpack(ask(Plan.stage_inputs, "key", "shard", stage="medial")),
    output:
        directory(STAGES + "medial/{key}/{shard}"),
    log:
        LOGS + "medial/{key}/{shard}.log",
    threads: 4
    resources:
        mem_mb=ask(Plan.stage_memory, "shard", stage="medial"),
    params:
        job=ask(Plan.stage_job, "key", stage="medial"),
    script:
        "../../scripts/stage.py"


rule shape:
    input:
        unpack(ask(Plan.stage_inputs, "key", "shard", stage="shape")),
    output:
        directory(STAGES + "shape/{key}/{shard}"),
    log:
        LOGS + "shape/{key}/{shard}.log",
    threads: 4
    resources:
        mem_mb=ask(Plan.stage_memory, "shard", stage="shape"),
    params:
        job=ask(Plan.stage_job, "key", stage="shape"),
    script:
        "../../scripts/stage.py"


rule boxes:
    input:
        unpack(ask(Plan.stage_inputs, "key", "shard", stage="boxes")),
    output:
        directory(STAGES + "boxes/{key}/{shard}"),
    log:
        LOGS + "boxes/{key}/{shard}.log",
    threads: 4
    resources:
        mem_mb=ask(Plan.stage_memory, "shard", stage="boxes"),
    params:
        job=ask(Plan.stage_job, "key", stage="boxes"),
    script:
        "../../scripts/stage.py"


rule shells:
    input:
        unpack(ask(Plan.stage_inputs, "key", "shard", stage="shells")),
    output:
        directory(STAGES + "shells/{key}/{shard}"),
    log:
        LOGS + "shells/{key}/{shard}.log",
    threads: 4
    resources:
        mem_mb=ask(Plan.stage_memory, "shard", stage="shells"),
    params:
        job=ask(Plan.stage_job, "key", stage="shells"),
    script:
        "../../scripts/stage.py"
