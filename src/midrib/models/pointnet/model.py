"""PointNet behind the model contract."""

from functools import partial

from midrib.models.contract import Task
from midrib.models.point_network import Backbone, PointNetwork, block_width
from midrib.models.pointnet.network import Network, make_batch
from midrib.models.settings import PointNetSettings, PointSettings, TrainingSettings


def pointnet(settings: PointSettings, task: Task, outputs: int) -> Backbone:
    return Backbone(
        lambda: Network(len(task.kinds), outputs, float(settings.width)),
        partial(make_batch, unit=block_width(settings, task) / 4),
        Network.with_penalty,
    )


class PointNet(PointNetwork):
    title = "PointNet"

    def __init__(self, settings: PointNetSettings, training: TrainingSettings, task: Task) -> None:
        super().__init__(pointnet(settings, task, task.classes), settings, training, task)
