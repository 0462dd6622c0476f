# Labelling a folder with a given model.


rule label:
    """snakemake label --config model=FILE clouds=FOLDER out=FOLDER"""
    input:
        ask_folder(FolderPlan.copies),


if CONFIG.model:

    rule label_cloud:
        input:
            unpack(ask_folder(FolderPlan.inputs, "name")),
        output:
            str(CONFIG.out / "{name}"),
        log:
            "results/logs/label/{name}.log",
        wildcard_constraints:
            name=copy_names(),
        conda:
            ENVIRONMENT
        threads: 8
        resources:
            mem_mb=doubling(LABELLING_MB),
        params:
            job=ask_folder(FolderPlan.job, "name"),
        script:
            "../../scripts/label.py"
