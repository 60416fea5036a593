"""The three losses. Each takes risks, times and events of a batch, and the training times' range."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import mse_loss, softplus

Span = tuple[float, float]


def cox(risk: Tensor, time: Tensor, event: Tensor, span: Span) -> Tensor:
    """The negative partial log-likelihood per death, with Breslow's ties."""
    of_those_at_risk = risk.expand(len(risk), -1).masked_fill(time < time[:, None], -torch.inf)
    return ((of_those_at_risk.logsumexp(dim=1) - risk) * event).sum() / event.sum().clamp(min=1)


def mse(risk: Tensor, time: Tensor, event: Tensor, span: Span) -> Tensor:
    """The distance to a hazard that falls from 1 at the shortest time to 0 at the longest."""
    shortest, longest = span
    return mse_loss(risk, (shortest * (longest - time) / (time * (longest - shortest))).to(risk.dtype))


def bcr(risk: Tensor, time: Tensor, event: Tensor, span: Span) -> Tensor:
    """Bayesian concordance readjustment: a logistic loss on the comparable pairs, plus half the MSE."""
    comparable = event[:, None] & (time[:, None] < time)
    ranking = (softplus(risk - risk[:, None]) * comparable).sum() / comparable.sum().clamp(min=1)
    return ranking + 0.5 * mse(risk, time, event, span)


LOSSES: dict[str, Callable[[Tensor, Tensor, Tensor, Span], Tensor]] = {"cox": cox, "mse": mse, "bcr": bcr}
