"""PointNet++ behind the model contract."""

from functools import partial

from midrib.models.contract import Task
from midrib.models.point_network import Backbone, PointNetwork
from midrib.models.pointnet2.architecture import architecture
from midrib.models.pointnet2.batch import make_batch
from midrib.models.pointnet2.network import Network
from midrib.models.settings import GroupedSettings, PointNet2Settings, TrainingSettings


def pointnet2(settings: GroupedSettings, task: Task, outputs: int, dropout: float = 0) -> Backbone:
    shape = architecture(
        settings.grouping, float(settings.radius), int(settings.neighbours), float(settings.width)
    )
    return Backbone(
        lambda: Network(shape, len(task.kinds), outputs, dropout), partial(make_batch, architecture=shape)
    )


class PointNet2(PointNetwork):
    title = "PointNet++"

    def __init__(self, settings: PointNet2Settings, training: TrainingSettings, task: Task) -> None:
        super().__init__(pointnet2(settings, task, task.classes, settings.dropout), settings, training, task)
