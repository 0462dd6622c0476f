"""Time PointNet++ at its published size: single-scale, 8 blocks of 4,096 points, sampling included."""

import numpy as np
import torch
from harness import POINTS, clouds_from_arguments, print_header, print_row, seconds, yardstick

from midrib.geometry.sampling import point_spacing
from midrib.models.blocks import BlockSampler
from midrib.models.contract import Example, Scan
from midrib.models.pointnet2.architecture import architecture
from midrib.models.pointnet2.batch import make_batch
from midrib.models.pointnet2.network import Network

BLOCKS, BLOCK_POINTS, FEATURES, CLASSES = 8, 4096, 9, 13
# pip cannot install yanx27's plain PyTorch version. These are its times per million points, in Y.
PEER_TRAINING_IN_Y, PEER_INFERENCE_IN_Y = 178, 121


def benchmark(xyz: np.ndarray, y: float) -> None:
    rng, cpu = np.random.default_rng(0), torch.device("cpu")
    scan = Scan(xyz, rng.random((len(xyz), FEATURES), np.float32))
    sampler = BlockSampler([Example(scan, np.zeros(len(xyz), int))], BLOCK_POINTS)
    blocks = [
        Scan(xyz[rows] - xyz[rows[0]], scan.features[rows])
        for _, rows in (sampler.draw(rng) for _ in range(BLOCKS))
    ]
    labels = torch.randint(CLASSES, (BLOCKS * BLOCK_POINTS,))
    network = Network(architecture("single_scale", 4 * point_spacing(xyz)), FEATURES, CLASSES, dropout=0.5)
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)

    def train() -> None:
        optimiser.zero_grad()
        logits = network.train()(make_batch(blocks, network.architecture, cpu))
        torch.nn.functional.cross_entropy(logits, labels).backward()
        optimiser.step()

    @torch.inference_mode()
    def infer() -> None:
        network.eval()(make_batch(blocks, network.architecture, cpu))

    for task, step, peer_in_y, target in (
        ("Training", train, PEER_TRAINING_IN_Y, 4),
        ("Inference", infer, PEER_INFERENCE_IN_Y, 8),
    ):
        ours = seconds(step, runs=7) * POINTS / len(labels)
        print_row(
            f"{task}, {POINTS / ours:,.0f} points/s",
            ours,
            f"yanx27, taken as {peer_in_y} Y",
            peer_in_y * y,
            target,
        )


if __name__ == "__main__":
    clouds = clouds_from_arguments(__doc__)
    y = yardstick(next(iter(clouds.values())))
    for kind, cloud in clouds.items():
        print_header(f"{kind}, per million points: Y = {y:.2f} s")
        benchmark(cloud, y)
