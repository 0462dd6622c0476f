# From cached stages to a model and its scores.


rule train:
    input:
        unpack(ask(Plan.train_inputs, "key")),
    output:
        model=STAGES + "train/{key}/model.midrib",
        history=STAGES + "train/{key}/history.csv",
    log:
        LOGS + "train/{key}.log",
    benchmark:
        LOGS + "train/{key}.tsv"
    threads: 8
    resources:
        gpu=ask(Plan.train_gpus, "key"),
        mem_mb=ask(Plan.pooled_memory, stage="train"),
    params:
        job=ask(Plan.train_job, "key"),
    script:
        "../../scripts/train.py"


rule publish:
    input:
        ask(Plan.trained_files, "experiment"),
    output:
        model=RESULT + "model.midrib",
        history=RESULT + "history.csv",
    log:
        LOGS + "publish/{experiment}.log",
    localrule: True
    params:
        settings=ask(Plan.labelling_settings, "experiment"),
    script:
        "../../scripts/publish.py"


rule feature_use:
    input:
        ask(Plan.forest_file, "experiment"),
    output:
        RESULT + "feature_use.csv",
        RESULT + "feature_use.png",
    log:
        LOGS + "feature_use/{experiment}.log",
    params:
        code=source_hash("midrib.report.feature_use"),
    script:
        "../../scripts/feature_use.py"


rule predict:
    input:
        ingested=ask(Plan.test_inputs),
        model=RESULT + "model.midrib",
    output:
        copies=directory(RESULT + "predictions"),
        indices=directory(STAGES + "predict/{experiment}"),
    log:
        LOGS + "predict/{experiment}.log",
    threads: 8
    resources:
        mem_mb=LABELLING_MB,
    params:
        job=ask(Plan.predict_job),
    script:
        "../../scripts/predict.py"


rule instance_scores:
    input:
        unpack(ask(Plan.instance_inputs, "experiment")),
    output:
        RESULT + "instances.csv",
    log:
        LOGS + "instance_scores/{experiment}.log",
    resources:
        mem_mb=ask(Plan.scoring_memory),
    params:
        code=source_hash("midrib.jobs.instance_scores"),
    script:
        "../../scripts/instance_scores.py"


rule evaluate:
    input:
        ask(Plan.test_inputs),
        unpack(ask(Plan.evaluate_inputs, "experiment")),
    output:
        metrics=RESULT + "metrics.csv",
        confusion=RESULT + "confusion.csv",
        calibration=RESULT + "calibration.csv",
        page=RESULT + "report.html",
    log:
        LOGS + "evaluate/{experiment}.log",
    params:
        job=ask(Plan.evaluate_job),
    script:
        "../../scripts/evaluate.py"
