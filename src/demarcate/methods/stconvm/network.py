"""The network: a masked dense encoder, a variational encoder for each graph, attention and a decoder."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

HIDDEN = 64
WIDTH = 16
"""Of each half of the latent vector."""


class Graph(NamedTuple):
    matrix: Tensor
    """D^-½ (A + I) D^-½, sparse and symmetric."""
    edges: Tensor
    """Each edge as source × spots + target, in rising order."""

    def spread(self, values: Tensor) -> Tensor:
        return _SymmetricProduct.apply(self.matrix, values)


class Latent(NamedTuple):
    z: Tensor
    """(spots, 2 × WIDTH): the spot's own features, then the fused graph features."""
    means: Tensor
    """(graphs, spots, WIDTH)"""
    log_deviations: Tensor
    attention: Tensor
    """(graphs, spots)"""


class _SymmetricProduct(torch.autograd.Function):
    """Spares torch from transposing the sparse matrix in each backward pass."""

    @staticmethod
    def forward(context: Any, matrix: Tensor, values: Tensor) -> Tensor:
        context.matrix = matrix
        return matrix @ values

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, context.matrix @ gradient.contiguous()


def as_graph(adjacency: sparse.csr_array, device: torch.device) -> Graph:
    looped = adjacency + sparse.eye_array(adjacency.shape[0], dtype=np.float32)
    looped.sort_indices()
    scale = (looped.sum(axis=1) ** -0.5).astype(np.float32)
    values = looped.data * scale[looped.indices] * np.repeat(scale, np.diff(looped.indptr))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        starts, columns, weights = map(torch.from_numpy, (looped.indptr, looped.indices, values))
        matrix = torch.sparse_csr_tensor(
            starts, columns, weights, looped.shape, device=device, check_invariants=False
        )
    sources, targets = adjacency.tocoo().coords
    edges = np.sort(sources.astype(np.int64) * adjacency.shape[0] + targets)
    return Graph(matrix, torch.as_tensor(edges, device=device))


def _dense(n_in: int, n_out: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.Linear(n_in, n_out), nn.BatchNorm1d(n_out), nn.ELU(), nn.Dropout(dropout))


class Network(nn.Module):
    def __init__(self, n_features: int, *, dropout: float, attention: bool, variational: bool) -> None:
        super().__init__()
        self.variational = variational
        self.mask_token = nn.Parameter(torch.zeros(n_features))
        self.encoder = nn.Sequential(_dense(n_features, HIDDEN, dropout), _dense(HIDDEN, WIDTH, dropout))
        self.convolution = nn.Linear(WIDTH, HIDDEN, bias=False)
        self.moments = nn.Linear(HIDDEN, 2 * WIDTH, bias=False)
        self.scorer = (
            nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Tanh(), nn.Linear(WIDTH, 1, bias=False))
            if attention
            else None
        )
        self.decoder = nn.Linear(2 * WIDTH, n_features)

    def forward(self, x: Tensor, graphs: list[Graph], masked: Tensor | None = None) -> Latent:
        """`masked` marks the spots whose expression is hidden. The latent is sampled only in training."""
        if masked is not None:
            x = torch.where(masked[:, None], self.mask_token, x)
        own = self.encoder(x)
        moments = [
            graph.spread(self.moments(functional.relu(self.convolution(graph.spread(own)))))
            for graph in graphs
        ]
        means, log_deviations = torch.stack(moments).split(WIDTH, dim=2)
        samples = means
        if self.training and self.variational:
            # Drawn on the CPU, so that a GPU trains on the same numbers.
            samples = means + torch.randn(means.shape).to(x.device) * log_deviations.clamp(max=5).exp()
        scores = samples.new_zeros(samples.shape[:2]) if self.scorer is None else self.scorer(samples)[..., 0]
        attention = scores.softmax(dim=0)
        fused = (attention[..., None] * samples).sum(dim=0)
        return Latent(torch.cat([own, fused], dim=1), means, log_deviations, attention)
