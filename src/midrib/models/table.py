"""The table of models. Each is imported when it is used, so that a forest needs no torch."""

from importlib import import_module
from typing import NamedTuple

from midrib.models.contract import Model, Task
from midrib.models.settings import ModelSettings, TrainingSettings


class _Entry(NamedTuple):
    class_name: str  # in `models/<name>/model.py`
    uses_gpu: bool


MODELS = {
    "pointnet": _Entry("PointNet", uses_gpu=True),
    "pointnet2": _Entry("PointNet2", uses_gpu=True),
    "jsis3d": _Entry("Jsis3d", uses_gpu=True),
    "spg": _Entry("SuperpointGraph", uses_gpu=True),
    "pyramid": _Entry("Pyramid", uses_gpu=False),
    "forest": _Entry("EntangledForest", uses_gpu=False),
}


def model_module(name: str) -> str:
    return f"midrib.models.{name}.model"


def model_modules() -> list[str]:
    return list(map(model_module, MODELS))


def new_model(settings: ModelSettings, training: TrainingSettings, task: Task) -> Model:
    module = import_module(model_module(settings.name))
    return getattr(module, MODELS[settings.name].class_name)(settings, training, task)
