"""PyTorch on the TDNN-F of train-speed.cc, with the same options and fixed lengths.

It has cross-entropy at both outputs in place of LF-MMI, and plain SGD. It does no max-change,
orthonormal constraint, self-repair or upload. All of that favours it.
"""

import argparse
import time

import torch
from torch import Tensor, nn

FEATURES = 40
SUBSAMPLING = 3


def activation(dim: int) -> list[nn.Module]:
    return [nn.ReLU(inplace=True), nn.BatchNorm1d(dim, affine=False)]


class Factorised(nn.Module):
    """Over (sequence, dim, time). It looks `reach` frames each way, and keeps every `step`-th."""

    def __init__(self, dim: int, bottleneck: int, reach: int, step: int) -> None:
        super().__init__()
        self.reach, self.step = reach, step
        self.maps = nn.Sequential(
            nn.Conv1d(dim, bottleneck, reach + 1, bias=False),
            nn.Conv1d(bottleneck, dim, reach + 1, stride=step),
            *activation(dim),
        )

    def forward(self, x: Tensor) -> Tensor:
        y = self.maps(x)
        mask = torch.empty_like(y[:, :, :1]).uniform_(0.8, 1.2)
        bypass = x[:, :, self.reach : x.shape[2] - self.reach : self.step]
        return torch.add(y * mask, bypass, alpha=0.75)


class Network(nn.Module):
    def __init__(self, args: argparse.Namespace) -> None:
        super().__init__()
        last_dense = min(args.layers, 4)
        layers = [nn.Conv1d(FEATURES, args.dim, 3), *activation(args.dim)]
        self.context = 1
        for layer in range(2, args.layers + 1):
            reach = 0 if layer == 5 else 1
            step = SUBSAMPLING if layer == last_dense else 1
            layers.append(Factorised(args.dim, args.bottleneck, reach, step))
            self.context += reach if layer <= last_dense else reach * SUBSAMPLING
        small = args.bottleneck * 8 // 5
        self.trunk = nn.Sequential(*layers, nn.Conv1d(args.dim, small, 1, bias=False))
        self.heads = nn.ModuleList(
            nn.Sequential(
                nn.Conv1d(small, args.dim, 1),
                *activation(args.dim),
                nn.Conv1d(args.dim, small, 1, bias=False),
                nn.BatchNorm1d(small, affine=False),
                nn.Conv1d(small, args.outputs, 1),
            )
            for _ in range(2)
        )

    def forward(self, features: Tensor, labels: Tensor) -> Tensor:
        shared = self.trunk(features)
        chain, xent = (nn.functional.cross_entropy(head(shared), labels) for head in self.heads)
        return chain + 0.1 * xent


def time_steps(args: argparse.Namespace, device: torch.device, precision: str) -> None:
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = precision != "f32"
    torch.backends.cudnn.benchmark = True
    network = Network(args).to(device)
    loss_of = torch.compile(network) if args.mode == "compiled" else network
    optimizer = torch.optim.SGD(network.parameters(), lr=1e-3, weight_decay=0.01)
    outputs = -(-args.frames // SUBSAMPLING)
    length = (outputs - 1) * SUBSAMPLING + 1 + 2 * network.context
    features = torch.randn(args.minibatch_size, FEATURES, length, device=device)
    labels = torch.randint(args.outputs, (args.minibatch_size, outputs), device=device)

    def run() -> float:
        for _ in range(args.steps):
            optimizer.zero_grad()
            with torch.autocast(device.type, torch.bfloat16, enabled=precision == "bf16"):
                loss = loss_of(features, labels)
            loss.backward()
            optimizer.step()
        loss.item()  # Waits for the device.
        return time.perf_counter()

    start = run()
    seconds = (run() - start) / args.steps
    speed = args.minibatch_size * args.frames / seconds
    label = f"PyTorch  {precision:5}{args.mode:9}"
    print(f"{label}{1e3 * seconds:9.1f} ms a step{speed:11.0f} frames/s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    shape = {"dim": 1536, "bottleneck": 160, "layers": 17, "outputs": 6024}
    for name, default in {**shape, "minibatch-size": 128, "frames": 150, "steps": 48}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--mode", choices=["eager", "compiled"], default="eager")
    args, _ = parser.parse_known_args()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    print(f"PyTorch {torch.__version__} on {device.type}")
    # The one that matters most comes first, in case time runs out.
    for precision in ["bf16", "tf32", "f32"] if device.type == "cuda" else ["f32"]:
        time_steps(args, device, precision)


if __name__ == "__main__":
    main()
