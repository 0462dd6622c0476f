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
        gpu=1,
    params:
        job=ask(Plan.train_job, "key"),
    script:
        "../../scripts/train.py"


rule predict:
    input:
        unpack(ask(Plan.predict_inputs, "experiment")),
    output:
        copies=directory(RESULT + "predictions"),
        indices=directory(STAGES + "predict/{experiment}"),
        model=RESULT + "model.midrib",
        history=RESULT + "history.csv",
    log:
        LOGS + "predict/{experiment}.log",
    threads: 8
    params:
        job=ask(Plan.predict_job),
    script:
        "../../scripts/predict.py"


rule evaluate:
    input:
        unpack(ask(Plan.evaluate_inputs, "experiment")),
    output:
        metrics=RESULT + "metrics.csv",
        confusion=RESULT + "confusion.csv",
        page=RESULT + "report.html",
    log:
        LOGS + "evaluate/{experiment}.log",
    params:
        job=ask(Plan.evaluate_job, "experiment"),
    script:
        "../../scripts/evaluate.py"
