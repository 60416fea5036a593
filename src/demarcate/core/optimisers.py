"""torch's optimisers, by their functions: its classes import the compiler, which takes over a second."""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.sgd import sgd


class Sgd:
    """With momentum 0.9."""

    def __init__(self, parameters: Iterable[Tensor], weight_decay: float) -> None:
        self.parameters, self.weight_decay = list(parameters), weight_decay
        self._state: dict[int, dict[Tensor, Tensor]] = defaultdict(dict)

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Follow the gradients, and clear them. A parameter without one stays as it is."""
        moved = [one for one in self.parameters if one.grad is not None]
        self._update(moved, [one.grad for one in moved if one.grad is not None], learning_rate)
        for one in moved:
            one.grad = None

    def _kept(self, slot: int, moved: list[Tensor], *, scalar: bool = False) -> list[Tensor]:
        for one in moved:
            if one not in self._state[slot]:
                self._state[slot][one] = one.new_zeros(() if scalar else one.shape)
        return [self._state[slot][one] for one in moved]

    def _update(self, moved: list[Tensor], gradients: list[Tensor], learning_rate: float) -> None:
        sgd(
            moved,
            gradients,
            list(self._kept(0, moved)),
            lr=learning_rate,
            weight_decay=self.weight_decay,
            momentum=0.9,
            dampening=0,
            nesterov=False,
            maximize=False,
        )


class Adam(Sgd):
    def _update(self, moved: list[Tensor], gradients: list[Tensor], learning_rate: float) -> None:
        adam(
            moved,
            gradients,
            self._kept(0, moved),
            self._kept(1, moved),
            [],
            self._kept(2, moved, scalar=True),
            lr=learning_rate,
            weight_decay=self.weight_decay,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            fused=True,
            amsgrad=False,
            maximize=False,
        )
