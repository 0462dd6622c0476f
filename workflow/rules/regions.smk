# Sheets, superpoints, segments and the graphs between them.


rule sheets:
    input:
        unpack(ask(Plan.stage_inputs, "key", "shard", stage="sheets")),
    output:
        directory(STAGES + "sheets/{key}/{shard}"),
    log:
        LOGS + "sheets/{key}/{shard}.log",
    threads: 4
    resources:
        mem_mb=ask(Plan.stage_memory, "shard", stage="sheets"),
    params:
        job=ask(Plan.stage_job, "key", stage="sheets"),
    script:
        "../../scripts/stage.py"


rule sheet_graph:
    input:
        unpack(ask(Plan.stage_inputs, "key", "shard", stage="sheet_graph")),
    output:
        directory(STAGES + "sheet_graph/{key}/{shard}"),
    log:
        LOGS + "sheet_graph/{key}/{shard}.log",
    threads: 4
    resources:
        mem_mb=ask(Plan.stage_memory, "shard", stage="sheet_graph"),
    params:
        job=ask(Plan.stage_job, "key", stage="sheet_graph"),
    script:
        "../../scripts/stage.py"


rule strength:
    input:
        unpack(ask(Plan.strength_inputs, "key")),
    output:
        STAGES + "strength/{key}/found.json",
    log:
        LOGS + "strength/{key}.log",
    threads: 4
    resources:
        mem_mb=ask(Plan.pooled_memory, stage="partition"),
    params:
        job=ask(Plan.strength_job, "key"),
    script:
        "../../scripts/strength.py"


rule partition:
    input:
        unpack(ask(Plan.stage_inputs, "key", "shard", stage="partition")),
    output:
        directory(STAGES + "partition/{key}/{shard}"),
    log:
        LOGS + "partition/{key}/{shard}.log",
    threads: 4
    resources:
        mem_mb=ask(Plan.stage_memory, "shard", stage="partition"),
    params:
        job=ask(Plan.stage_job, "key", stage="partition"),
    script:
        "../../scripts/stage.py"


rule graph:
    input:
        unpack(ask(Plan.stage_inputs, "key", "shard", stage="graph")),
    output:
        directory(STAGES + "graph/{key}/{shard}"),
    log:
        LOGS + "graph/{key}/{shard}.log",
    threads: 4
    resources:
        mem_mb=ask(Plan.stage_memory, "shard", stage="graph"),
    params:
        job=ask(Plan.stage_job, "key", stage="graph"),
    script:
        "../../scripts/stage.py"


rule pairs:
    input:
        unpack(ask(Plan.stage_inputs, "key", "shard", stage="pairs")),
    output:
        directory(STAGES + "pairs/{key}/{shard}"),
    log:
        LOGS + "pairs/{key}/{shard}.log",
    threads: 4
    resources:
        mem_mb=ask(Plan.stage_memory, "shard", stage="pairs"),
    params:
        job=ask(Plan.stage_job, "key", stage="pairs"),
    script:
        "../../scripts/stage.py"


rule partition_report:
    input:
        unpack(ask(Plan.partition_report_inputs, "experiment")),
    output:
        RESULT + "partition.csv",
    log:
        LOGS + "partition_report/{experiment}.log",
    threads: 4
    resources:
        mem_mb=ask(Plan.pooled_memory, stage="train"),
    params:
        job=ask(Plan.partition_report_job, "experiment"),
    script:
        "../../scripts/partition_report.py"
