"""The training loop that both networks share, and their export."""

import time

import torch
from torch import nn

WARM_UP = 100
LAST_SHARE = 0.15  # Batches are small, so the end of training uses the statistics that inference will.


class Muon(torch.optim.Optimizer):
    """Momentum whose steps are made orthogonal (Jordan et al. 2024), here for convolutions too."""

    def __init__(self, parameters, lr, decay):
        super().__init__(parameters, {"lr": lr, "decay": decay})

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = (
                self.state[weight].setdefault("momentum", torch.zeros_like(weight)).lerp_(weight.grad, 0.05)
            )
            step = weight.grad.lerp(momentum, 0.95).flatten(1)
            step = step / (step.norm() + 1e-9)
            for _ in range(5):  # Newton-Schulz, with the authors' coefficients.
                gram = step @ step.T
                step = 3.4445 * step + (2.0315 * gram @ gram - 4.775 * gram) @ step
            weight.mul_(1 - group["lr"] * group["decay"]).sub_(step.view(weight.shape), alpha=group["lr"])


def fit(model, lesson, steps, rate=0.012):
    """Train, at a rate that falls in a straight line to nothing."""
    model.to(memory_format=torch.channels_last).train()
    inner = {name: one for name, one in model.named_parameters() if one.ndim == 4 and "head" not in name}
    others = [one for name, one in model.named_parameters() if name not in inner]
    optimizers = [
        Muon(inner.values(), rate, decay=0.03),
        torch.optim.AdamW(others, 3e-3, weight_decay=0, fused=True),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(optimizer, lambda done: min((done + 1) / WARM_UP, 1 - done / steps))
        for optimizer in optimizers
    ]
    start, losses = time.perf_counter(), []
    for done in range(1, steps + 1):
        if done == round(steps * (1 - LAST_SHARE)):
            model.eval()
        with torch.no_grad():
            band, inside, *answers = lesson.draw()
        model.zero_grad()
        loss = lesson.loss(model(band, inside), *answers)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 2)
        for part in (*optimizers, *schedules):
            part.step()
        losses.append(loss.item())
        if done % max(steps // 20, 1) == 0:
            print(
                f"step {done}: loss {sum(losses) / len(losses):.4f} after {time.perf_counter() - start:.0f} s",
                flush=True,
            )
            losses.clear()
    return model.cpu().eval()


@torch.no_grad()
def export(model, path):
    """Write the model as ONNX, for any height and width."""
    names, example = ["band", "inside"], torch.ones(1, 1, 192, 192)
    torch.onnx.export(
        model.to(memory_format=torch.contiguous_format),
        (example, example.clone()),
        path,
        input_names=names,
        dynamic_axes={name: {2: "height", 3: "width"} for name in names},
        opset_version=17,
        dynamo=False,
    )
