# From cached stages to a model.

for stage, gpus in ("train", 1), ("train_on_cpu", 0):

    rule:
        name:
            stage
        input:
            unpack(ask(Plan.train_inputs, "key", stage=stage)),
        output:
            model=f"results/{{dataset}}/stages/{stage}/{{key}}/model.midrib",
            history=f"results/{{dataset}}/stages/{stage}/{{key}}/history.csv",
            cost=f"results/{{dataset}}/stages/{stage}/{{key}}/cost.json",
        log:
            f"results/{{dataset}}/logs/{stage}/{{key}}.log",
        conda:
            ENVIRONMENT
        threads: 8
        resources:
            gpu=gpus,
            mem_mb=doubling(ask(Plan.pooled_memory, stage="train")),
        params:
            job=ask(Plan.train_job, "key", stage=stage),
        script:
            "../../scripts/train.py"


rule publish:
    input:
        unpack(ask(Plan.trained_files, "experiment")),
    output:
        model="results/{dataset}/{experiment}/model.midrib",
        history="results/{dataset}/{experiment}/history.csv",
    log:
        "results/{dataset}/logs/publish/{experiment}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=ask(Plan.publish_job, "experiment"),
    script:
        "../../scripts/publish.py"


rule feature_use:
    input:
        ask(Plan.forest_file, "experiment"),
    output:
        "results/{dataset}/{experiment}/feature_use.csv",
        report(
            "results/{dataset}/{experiment}/feature_use.png",
            caption="../report/feature_use.rst",
            category="{dataset}",
            subcategory="{experiment}",
            labels={"file": "feature_use.png"},
        ),
    log:
        "results/{dataset}/logs/feature_use/{experiment}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(BASE_MB),
    params:
        code=source_hash("midrib.report.feature_use"),
    script:
        "../../scripts/feature_use.py"


rule attribute:
    input:
        unpack(ask(Plan.attribution_inputs, "experiment")),
    output:
        "results/{dataset}/{experiment}/attribution.csv",
        report(
            "results/{dataset}/{experiment}/attribution.png",
            caption="../report/attribution.rst",
            category="{dataset}",
            subcategory="{experiment}",
            labels={"file": "attribution.png"},
        ),
    log:
        "results/{dataset}/logs/attribute/{experiment}.log",
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(ask(Plan.pooled_memory, stage="train")),
    params:
        job=ask(Plan.attribution_job),
    script:
        "../../scripts/attribute.py"
