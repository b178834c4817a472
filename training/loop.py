"""The episode loop that every method and every source of episodes shares."""

import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import TypeAlias

import torch
from torch.nn.utils import clip_grad_norm_

from slgpn.errors import InvalidInput
from slgpn.training.episodes import Episode
from slgpn.training.methods.base import Method

Report: TypeAlias = Callable[[int, int, str], None]
"""Takes the work done, its total and a line of detail."""

MAX_GRADIENT_NORM = 5.0
MIN_GAIN = 1e-3


@dataclass(frozen=True)
class Fit:
    episodes: int
    """How many ran."""
    kept: int
    """The episode after which the weights were as they are now."""


def fit(
    method: Method,
    draw: Callable[[], Episode],
    *,
    validate: Callable[[Method], float] | None = None,
    report: Report | None = None,
) -> Fit:
    """Train `method` by its recipe, on the device where it is, with Adam and step decay.

    `validate` gives a score from 0 to 1 before the first episode and after each epoch. The run
    ends when that stops rising, and the weights with the best score are kept.
    """
    recipe, device = method.recipe, method.device
    trainable = [weight for weight in method.parameters() if weight.requires_grad]
    optimiser = torch.optim.Adam(trainable, recipe.learning_rate, fused=True)
    stage = max(math.ceil(recipe.episodes / (recipe.halvings + 1)), 1)
    schedule = torch.optim.lr_scheduler.StepLR(optimiser, stage, gamma=0.5)
    best = _Best(method, validate) if validate else None
    done = 0
    while done < recipe.episodes and not (best and best.stale >= recipe.patience):
        method.train()
        for _ in range(min(recipe.epoch, recipe.episodes - done)):
            loss = method.loss(draw().to(device))
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            if not clip_grad_norm_(trainable, MAX_GRADIENT_NORM).isfinite():
                raise InvalidInput(f"Training diverged in episode {done + 1}. Try another seed.")
            optimiser.step()
            schedule.step()
            done += 1
            if report:
                detail = f", validation {best.score:.3f}" if best else ""
                report(done, recipe.episodes, f"loss {loss.item():.3f}{detail}")
        method.end_epoch()
        if best:
            best.consider(done)
    if best:
        method.load_state_dict(best.weights)
    method.eval()
    return Fit(done, best.episode if best else done)


class _Best:
    """The best weights so far, and the number of epochs since the last real gain."""

    def __init__(self, method: Method, validate: Callable[[Method], float]) -> None:
        self._method, self._validate = method, validate
        self.score = self._to_beat = -math.inf
        self.stale = 0
        self.consider(0)

    def consider(self, episode: int) -> None:
        score = self._validate(self._method)
        self.stale += 1
        if score > self._to_beat:
            self.stale, self._to_beat = 0, score + MIN_GAIN
        if score >= self.score:
            self.score, self.episode = score, episode
            self.weights = deepcopy(self._method.state_dict())
