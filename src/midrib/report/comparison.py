"""A study's tables: each variant's scores over its seeds, against its baseline and the published figures."""

from typing import Any

import numpy as np

from midrib.evaluation.statistics import Difference, Spread, difference, spread
from midrib.pipeline.study import Figures, Study
from midrib.report.runs import Run

COMPARED = "miou", "accuracy"
PUBLISHED = "miou", "accuracy", "precision", "recall", "f1"
CLASS_SCORES = "iou", "recall", "accuracy"

Row = dict[str, Any]


class Comparison:
    """Scores are fractions, the published ones too."""

    def __init__(self, study: Study, dataset: str, runs: list[list[Run]]) -> None:
        self.study, self.publication = study, study.published.get(dataset)
        self.runs = {variant.name: by_seed for variant, by_seed in zip(study.variants, runs, strict=True)}
        self.baselines = {variant.name: variant.baseline for variant in study.variants}
        self.classes = list(runs[0][0].card.classes)

    def values(self, variant: str, score: str) -> list[float]:
        return [run.scores[score] for run in self.runs[variant]]

    def spread(self, variant: str, score: str) -> Spread:
        return spread(self.values(variant, score))

    def difference(self, variant: str, score: str) -> Difference:
        baseline = self.baselines[variant]
        if baseline == variant:
            return Difference()
        return difference(self.values(variant, score), self.values(baseline, score))

    def class_spreads(self, variant: str, score: str) -> list[Spread]:
        return list(map(spread, np.transpose([run.class_scores[score] for run in self.runs[variant]])))

    def published(self, variant: str, score: str) -> float | None:
        """Where only the classes' IoUs were published, their mean stands for the mIoU."""
        figures = self.figures(variant)
        percent = getattr(figures, score)
        if score == "miou" and percent is None and figures.class_iou:
            percent = float(np.mean(figures.class_iou))
        return None if percent is None else percent / 100

    def published_by_class(self, variant: str, score: str) -> list[float | None]:
        names = self.publication.classes if self.publication else []
        percents = dict(zip(names, getattr(self.figures(variant), f"class_{score}"), strict=False))
        return [percents[name] / 100 if name in percents else None for name in self.classes]

    def figures(self, variant: str) -> Figures:
        return self.publication.figures.get(variant, Figures()) if self.publication else Figures()

    def summary_rows(self) -> list[Row]:
        return list(map(self._summary_row, self.runs))

    def run_rows(self) -> list[Row]:
        return [
            {"variant": variant, "seed": seed}
            | {name: None if np.isnan(value) else value for name, value in run.scores.items()}
            | {**run.costs, "model": run.model_file}
            for variant, runs in self.runs.items()
            for seed, run in zip(self.study.seeds, runs, strict=True)
        ]

    def class_rows(self) -> list[Row]:
        rows = []
        for variant in self.runs:
            columns: dict[str, list[Any]] = {"class": self.classes}
            for score in CLASS_SCORES:
                means, deviations = map(list, zip(*self.class_spreads(variant, score), strict=True))
                columns |= {f"{score}_mean": means, f"{score}_std": deviations}
            columns |= {
                f"published_{score}": self.published_by_class(variant, score) for score in CLASS_SCORES
            }
            rows += [
                {"variant": variant} | {name: values[index] for name, values in columns.items()}
                for index in range(len(self.classes))
            ]
        return rows

    def _summary_row(self, variant: str) -> Row:
        runs = self.runs[variant]
        row: Row = {"variant": variant, "baseline": self.baselines[variant], "seeds": len(runs)}
        for score in runs[0].scores:
            row[f"{score}_mean"], row[f"{score}_std"] = self.spread(variant, score)
            if score in COMPARED:
                ends = f"{score}_difference", f"{score}_low", f"{score}_high"
                row |= zip(ends, self.difference(variant, score), strict=True)
        # The median, because the first run of all also compiles kernels.
        row |= {name: float(np.median([run.costs[name] for run in runs])) for name in runs[0].costs}
        return row | {f"published_{score}": self.published(variant, score) for score in PUBLISHED}
