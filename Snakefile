# Midrib: snakemake --cores 8 results/<dataset>/<experiment>/metrics.csv

from snakemake.utils import min_version

min_version("9.19")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/geometry.smk"
include: "workflow/rules/learning.smk"
include: "workflow/rules/scoring.smk"
include: "workflow/rules/labelling.smk"


rule demo:
    """Ceccarelli's best feature set on the simulated town."""
    default_target: True
    input:
        "results/demo/mat_rs/metrics.csv",
