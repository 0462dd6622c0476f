# From a model to its scores and reports.


rule predict:
    input:
        ask(Plan.test_shards, kind="ingest"),
        model="results/{dataset}/{experiment}/model.midrib",
    output:
        copies=directory("results/{dataset}/{experiment}/predictions"),
        indices=directory("results/{dataset}/stages/predict/{experiment}"),
    log:
        "results/{dataset}/logs/predict/{experiment}.log",
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(LABELLING_MB),
    params:
        job=ask(Plan.predict_job),
    script:
        "../../scripts/predict.py"


rule instance_scores:
    input:
        unpack(ask(Plan.instance_inputs, "experiment")),
    output:
        report(
            "results/{dataset}/{experiment}/instances.csv",
            caption="../report/instances.rst",
            category="{dataset}",
            subcategory="{experiment}",
            labels={"file": "instances.csv"},
        ),
    log:
        "results/{dataset}/logs/instance_scores/{experiment}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(ask(Plan.scoring_memory, stage="instance_scores")),
    params:
        code=source_hash("midrib.jobs.instance_scores"),
    script:
        "../../scripts/instance_scores.py"


rule evaluate:
    input:
        ask(Plan.test_shards, kind="ingest"),  # first, so that their absence is noticed before any work
        unpack(ask(Plan.evaluate_inputs, "experiment")),
    output:
        metrics=report(
            "results/{dataset}/{experiment}/metrics.csv",
            caption="../report/metrics.rst",
            category="{dataset}",
            subcategory="{experiment}",
            labels={"file": "metrics.csv"},
        ),
        confusion="results/{dataset}/{experiment}/confusion.csv",
        calibration="results/{dataset}/{experiment}/calibration.csv",
        page=report(
            "results/{dataset}/{experiment}/report.html",
            caption="../report/page.rst",
            category="{dataset}",
            subcategory="{experiment}",
            labels={"file": "report.html"},
        ),
    log:
        "results/{dataset}/logs/evaluate/{experiment}.log",
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        mem_mb=doubling(ask(Plan.scoring_memory, stage="evaluate")),
    params:
        job=ask(Plan.evaluate_job),
    script:
        "../../scripts/evaluate.py"


rule score:
    input:
        unpack(ask(Plan.score_inputs, "key")),
    output:
        directory("results/{dataset}/stages/score/{key}"),
    log:
        "results/{dataset}/logs/score/{key}.log",
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(ask(Plan.labelling_memory)),
    params:
        job=ask(Plan.score_job, "key"),
    script:
        "../../scripts/score.py"


rule study:
    input:
        ask(Plan.study_inputs, "study"),
    output:
        summary=report(
            "results/{dataset}/studies/{study}/summary.csv",
            caption="../report/summary.rst",
            category="{dataset}",
            subcategory="{study}",
            labels={"file": "summary.csv"},
        ),
        runs="results/{dataset}/studies/{study}/runs.csv",
        classes="results/{dataset}/studies/{study}/classes.csv",
        page=report(
            "results/{dataset}/studies/{study}/report.html",
            caption="../report/page.rst",
            category="{dataset}",
            subcategory="{study}",
            labels={"file": "report.html"},
        ),
    log:
        "results/{dataset}/logs/study/{study}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(LABELLING_MB),
    params:
        job=ask(Plan.study_job, "study"),
    script:
        "../../scripts/study.py"
