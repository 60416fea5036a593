"""The terms of the training loss. Each is a mean, and none looks at all pairs of spots."""

import torch
from torch import Tensor
from torch.nn import functional

from demarcate.methods.stconvm.network import Graph, Latent

TEMPERATURE = 0.1
_CONTRASTED_SPOTS = 256


def cosine_error(reconstruction: Tensor, x: Tensor, masked: Tensor) -> Tensor:
    """(1 − cosine)³ over the hidden spots."""
    errors = (1 - functional.cosine_similarity(reconstruction, x)) ** 3
    return (errors * masked).sum() / masked.sum().clamp(min=1)


def divergence_from_prior(latent: Latent) -> Tensor:
    """KL(N(μ, σ²) ‖ N(0, 1)) per dimension."""
    log_variances = 2 * latent.log_deviations
    return (latent.means**2 + log_variances.exp() - 1 - log_variances).mean() / 2


def sample_pairs(graph: Graph, n_spots: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Random edges' sources and targets, a random partner for each source, and which are no neighbours."""
    device = graph.edges.device
    chosen = graph.edges[torch.randint(len(graph.edges), (n_spots,)).to(device)]
    sources, partners = chosen // n_spots, torch.randint(n_spots, (n_spots,)).to(device)
    pairs = sources * n_spots + partners
    nearest = graph.edges[torch.searchsorted(graph.edges, pairs).clamp(max=len(graph.edges) - 1)]
    return sources, chosen % n_spots, partners, (nearest != pairs) & (partners != sources)


def edge_loss(z: Tensor, graph: Graph) -> Tensor:
    """The cross-entropy of σ(zᵢ·zⱼ) against the graph, on as many edges as non-edges."""
    if len(graph.edges) == 0:
        return z.new_zeros(())
    sources, neighbours, partners, is_apart = sample_pairs(graph, len(z))
    own = z.index_select(0, sources)
    joined = functional.softplus(-(own * z.index_select(0, neighbours)).sum(dim=1))
    apart = functional.softplus((own * z.index_select(0, partners)).sum(dim=1))
    return (joined.mean() + (apart * is_apart).mean()) / 2


def contrasted_spots(n_spots: int, device: torch.device) -> Tensor:
    return torch.randperm(n_spots)[:_CONTRASTED_SPOTS].to(device)


def nt_xent(first: Tensor, second: Tensor) -> Tensor:
    """Each row must pick its counterpart in the other view from all other rows of both (Chen et al. 2020)."""
    both = functional.normalize(torch.cat([first, second]))
    logits = (both @ both.T / TEMPERATURE).fill_diagonal_(-torch.inf)
    return -logits.log_softmax(dim=1).roll(len(first), dims=1).diagonal().mean()


def soft_assignment(z: Tensor, centres: Tensor) -> Tensor:
    """DEC's Q: qᵢⱼ ∝ 1 / (1 + ‖zᵢ − μⱼ‖²)."""
    squared = (z**2).sum(dim=1, keepdim=True) - 2 * z @ centres.T + (centres**2).sum(dim=1)
    return functional.normalize(1 / (1 + squared.clamp(min=0)), p=1)


def sharpened(q: Tensor) -> Tensor:
    """DEC's P: pᵢⱼ ∝ qᵢⱼ² / Σᵢ qᵢⱼ."""
    return functional.normalize(q**2 / q.sum(dim=0), p=1)
