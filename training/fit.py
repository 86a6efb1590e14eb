"""The training loop that all the networks share, with its checkpoints and their export."""

import time

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset

from .chance import Chance

WARM_UP = 100
LAST_SHARE = 0.15  # Batches are small, so the end of training uses the statistics that inference will.
SAVE_EVERY = 1000


class Muon(torch.optim.Optimizer):
    """Momentum whose steps are made orthogonal (Jordan et al. 2024). torch's own takes no convolutions."""

    def __init__(self, parameters, lr, decay):
        super().__init__(parameters, {"lr": lr, "decay": decay})

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            step = weight.grad.lerp(momentum.lerp_(weight.grad, 0.05), 0.95).flatten(1)
            step = step / (step.norm() + 1e-9)
            for _ in range(5):  # Newton-Schulz, with the authors' coefficients.
                gram = step @ step.T
                step = 3.4445 * step + (2.0315 * gram @ gram - 4.775 * gram) @ step
            weight.mul_(1 - group["lr"] * group["decay"]).sub_(step.view(weight.shape), alpha=group["lr"])


class Batches(Dataset):
    """A lesson's batches. Each depends only on the seed and its number, so a resumed run meets the same ones."""

    def __init__(self, lesson, seed):
        self.lesson, self.seed = lesson, seed

    def __getitem__(self, number):
        inputs, answers = zip(*self.lesson.examples(Chance(self.seed, number)), strict=True)
        return [[np.float32(part) for part in zip(*parts, strict=True)] for parts in (inputs, answers)]


def fit(lesson, checkpoint, steps, rate=0.012, seed=0, device="cpu", workers=0):
    """Train at a rate that falls in a straight line to nothing, and return the model.

    If the file `checkpoint` holds an unfinished run, that run goes on. If it holds a finished one, a new run
    starts from its weights.
    """
    torch.manual_seed(seed)
    model = lesson.model().to(device, memory_format=torch.channels_last)
    optimizers, done = _optimizers(model), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        model.load_state_dict(saved["weights"])
        if run := saved.get("run"):
            done, steps, rate, seed = (run[name] for name in ("done", "steps", "rate", "seed"))
            for optimizer, state in zip(optimizers, run["optimizers"], strict=True):
                optimizer.load_state_dict(state)

    batches = DataLoader(Batches(lesson, seed), None, sampler=range(done, steps), num_workers=workers)
    # torch.compile would be little faster, and in torch 2.13 it gives the coarser levels no gradient.
    start, losses = time.perf_counter(), []
    for batch in batches:
        inputs, answers = ([part.to(device) for part in parts] for parts in batch)
        model.train(done < steps * (1 - LAST_SHARE)).zero_grad()
        loss = lesson.loss(model(*inputs), *answers)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 2)
        for optimizer, share in zip(optimizers, (1, 0.25), strict=True):
            optimizer.param_groups[0]["lr"] = rate * share * min((done + 1) / WARM_UP, 1 - done / steps)
            optimizer.step()
        done += 1
        losses.append(loss.item())
        if done % SAVE_EVERY == 0:
            run = {"done": done, "steps": steps, "rate": rate, "seed": seed}
            _save(checkpoint, model, run=run | {"optimizers": [one.state_dict() for one in optimizers]})
            print(f"step {done}: loss {np.mean(losses):.4f}, {time.perf_counter() - start:.0f} s", flush=True)
            losses.clear()
    _save(checkpoint, model)
    return model.cpu().eval()


def _optimizers(model):
    inner = {
        name: one
        for name, one in model.named_parameters()
        if one.ndim == 4 and not name.startswith(("head", "attention", "depth"))
    }
    others = [one for name, one in model.named_parameters() if name not in inner]
    return Muon(inner.values(), 0, decay=0.02), torch.optim.AdamW(others, 0, weight_decay=0, fused=True)


def _save(checkpoint, model, **run):
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    torch.save({"weights": model.state_dict(), **run}, partial := checkpoint.with_suffix(".partial"))
    partial.replace(checkpoint)


@torch.no_grad()
def export(model, path):
    """Write the model as ONNX, for any height and width."""
    torch.onnx.export(
        model.to(memory_format=torch.contiguous_format),
        tuple(torch.ones(1, bands, 192, 192) for bands in model.inputs.values()),
        path,
        input_names=list(model.inputs),
        output_names=list(model.outputs),
        dynamic_axes={name: {2: "height", 3: "width"} for name in model.inputs},
        opset_version=17,
        dynamo=False,
    )
