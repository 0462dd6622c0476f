"""The table of models. Each is imported when it is used, so that a forest needs no torch."""

from importlib import import_module

from midrib.models.contract import Model, Task
from midrib.models.settings import ModelSettings, TrainingSettings

_CLASSES = {
    "pointnet": "PointNet",
    "pointnet2": "PointNet2",
    "jsis3d": "Jsis3d",
    "pyramid": "Pyramid",
    "spg": "SuperpointGraph",
    "forest": "EntangledForest",
}


def model_module(name: str) -> str:
    return f"midrib.models.{name}.model"


def model_modules() -> list[str]:
    return list(map(model_module, _CLASSES))


def new_model(settings: ModelSettings, training: TrainingSettings, task: Task) -> Model:
    return getattr(import_module(model_module(settings.name)), _CLASSES[settings.name])(
        settings, training, task
    )
