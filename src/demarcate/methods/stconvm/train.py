"""Training: first as a masked autoencoder, then with deep embedded clustering (DEC; Xie et al. 2016)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from demarcate.core.devices import pick_device, repeatable
from demarcate.core.mixture import k_means
from demarcate.core.optimisers import Adam, Sgd
from demarcate.core.progress import progress
from demarcate.core.rows import Features, rows_to_fit
from demarcate.errors import InputError
from demarcate.methods.stconvm import losses
from demarcate.methods.stconvm.network import WIDTH, Graph, Latent, Network, as_graph
from demarcate.methods.stconvm.settings import StconvmSettings

_EPOCHS_PER_TARGET = 20


class Trained(NamedTuple):
    latent: Features
    reconstruction: Features
    """The linear part of the decoder, applied to the latent vector. With no spot hidden, it comes out
    stronger than the input: it serves to compare spots, not as their expression."""


class _Batch(NamedTuple):
    rows: Tensor
    graphs: list[Graph]


def train(
    x: Features,
    image: Features,
    adjacencies: list[sparse.csr_array],
    tiles: list[NDArray[np.intp]],
    settings: StconvmSettings,
    seed: int,
) -> Trained:
    """`x` has overall variance 1. `image` may have no columns."""
    device, rng = pick_device(settings.device), np.random.default_rng(seed)
    with repeatable(seed, device):
        trainer = _Trainer(x, image, adjacencies, settings, device)
        batches = _batches(trainer.whole, adjacencies, tiles, settings.batch_spots, rng)
        n_epochs = settings.epochs + settings.dec_epochs
        for epoch in progress(range(n_epochs), "Training"):
            if epoch == settings.epochs:
                trainer.start_dec(rng)
            if epoch >= settings.epochs and (epoch - settings.epochs) % _EPOCHS_PER_TARGET == 0:
                trainer.refresh_target()
            slowing = min(1, 2 * (1 - epoch / n_epochs)) if settings.anneal else 1
            trainer.step(next(batches), settings.learning_rate * slowing)
        z = trainer.infer()
        return Trained(z.cpu().numpy(), trainer.network.decoder(z).detach().cpu().numpy())


def _batches(
    whole: _Batch,
    adjacencies: list[sparse.csr_array],
    tiles: list[NDArray[np.intp]],
    n_spots: int,
    rng: np.random.Generator,
) -> Iterator[_Batch]:
    """The whole tissue if it is small enough, and else random tiles with the edges among them."""
    device = whole.rows.device
    while len(whole.rows) <= n_spots:
        yield whole
    n_tiles = max(2, len(tiles) * n_spots // len(whole.rows))
    while True:
        rows = np.sort(np.concatenate([tiles[tile] for tile in rng.permutation(len(tiles))[:n_tiles]]))
        graphs = [as_graph(adjacency[rows][:, rows], device) for adjacency in adjacencies]
        yield _Batch(torch.as_tensor(rows, device=device), graphs)


class _Trainer:
    def __init__(
        self,
        x: Features,
        image: Features,
        adjacencies: list[sparse.csr_array],
        settings: StconvmSettings,
        device: torch.device,
    ) -> None:
        self.settings = settings
        self.x, self.image = (torch.as_tensor(np.ascontiguousarray(v), device=device) for v in (x, image))
        self.whole = _Batch(torch.arange(len(x), device=device), [as_graph(a, device) for a in adjacencies])
        self.network = Network(
            x.shape[1],
            dropout=settings.dropout,
            attention=settings.attention,
            variational=settings.variational,
        ).to(device)
        self.image_head = nn.Linear(max(image.shape[1], 1), 2 * WIDTH).to(device)
        self.centres = nn.Parameter(torch.zeros(min(settings.dec_centres, len(x)), 2 * WIDTH, device=device))
        self.target: Tensor | None = None
        self.parameters = [*self.network.parameters(), *self.image_head.parameters(), self.centres]
        self.optimiser: Sgd = Adam(self.parameters, settings.weight_decay)

    @torch.no_grad()
    def infer(self) -> Tensor:
        """The latent vectors of all spots, with nothing hidden and nothing sampled."""
        z = self.network.eval()(self.x, self.whole.graphs).z
        if not z.isfinite().all():
            raise InputError("Training diverged. Lower learning_rate or the weights of the losses.")
        return z

    @torch.no_grad()
    def start_dec(self, rng: np.random.Generator) -> None:
        z = self.infer().cpu().numpy()[rows_to_fit(len(self.x), rng)]
        members = np.eye(len(self.centres))[k_means(z, len(self.centres), rng, iterations=30)]
        self.centres.copy_(torch.as_tensor(members.T @ z / np.maximum(members.sum(axis=0), 1)[:, None]))
        if self.settings.dec_optimizer == "sgd":
            self.optimiser = Sgd(self.parameters, self.settings.weight_decay)

    @torch.no_grad()
    def refresh_target(self) -> None:
        self.target = losses.sharpened(losses.soft_assignment(self.infer(), self.centres))

    def step(self, batch: _Batch, learning_rate: float) -> None:
        x = self.x[batch.rows]
        masked = (torch.rand(len(x)) < self.settings.mask_rate).to(x.device)
        latent = self.network.train()(x, batch.graphs, masked)
        self._loss(x, masked, latent, batch).backward()
        self.optimiser.step(learning_rate)

    def _loss(self, x: Tensor, masked: Tensor, latent: Latent, batch: _Batch) -> Tensor:
        settings, z = self.settings, latent.z
        reconstruction = self.network.decoder(batch.graphs[0].spread(z) if settings.decoder == "graph" else z)
        loss = settings.reconstruction_weight * functional.mse_loss(reconstruction, x)
        loss += settings.graph_weight * torch.stack([losses.edge_loss(z, g) for g in batch.graphs]).mean()
        if settings.variational:
            loss += settings.kl_weight * losses.divergence_from_prior(latent)
        if self.target is not None:
            log_q = losses.soft_assignment(z, self.centres).log()
            return loss + settings.dec_weight * functional.kl_div(
                log_q, self.target[batch.rows], reduction="batchmean"
            )
        loss += settings.cosine_weight * losses.cosine_error(reconstruction, x, masked)
        if self.image.shape[1] and settings.contrast_weight:
            spots = losses.contrasted_spots(len(z), z.device)
            crops = self.image_head(self.image[batch.rows[spots]])
            loss += settings.contrast_weight * losses.nt_xent(z.index_select(0, spots), crops)
        return loss
