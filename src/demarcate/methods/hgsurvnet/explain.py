"""Where a risk comes from: each patch's share of it, and the top patches of the network's channels."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from demarcate.core.devices import in_torch_threads
from demarcate.core.progress import progress
from demarcate.core.survival import Floats
from demarcate.io.slides.bag import Bag
from demarcate.methods.hgsurvnet.model import Model
from demarcate.methods.hgsurvnet.network import HGSurvNet
from demarcate.methods.hgsurvnet.patient import Patient
from demarcate.methods.hgsurvnet.training import batches_of

N_CHANNELS = 5
N_PATCHES = 40
_LARGEST_SHARE = 0.15


def top_patches(model: Model, patients: Sequence[Patient], names: Sequence[str]) -> pd.DataFrame:
    """patient, channel (1 leads), effect (on the risk), activation, slide and patch (its row in the bag)."""
    member = max(model.members, key=lambda one: np.abs(one.effects).sum())
    network = member.network.eval()
    assert isinstance(network, HGSurvNet)
    leading = np.argsort(-np.abs(member.effects), kind="stable")[:N_CHANNELS]
    effects = np.where(member.effects[leading] >= 0, "raises risk", "lowers risk")

    # Results go into room made beforehand. Kept between the batches, they would fragment gigabytes of heap.
    rows = np.zeros((len(patients), len(leading), N_PATCHES), np.int64)
    activations = np.zeros(rows.shape, np.float32)

    @torch.no_grad()
    def find(index: int) -> int:
        parts = patients[index].parts
        batches = batches_of(parts, network.centre.device)
        values = np.hstack([network.convolve(batch)[0].numpy(force=True).T[leading] for batch in batches])
        n_best = min(N_PATCHES, math.ceil(values.shape[1] * _LARGEST_SHARE))
        best = np.argsort(-values, kind="stable")[:, :n_best]
        rows[index, :, :n_best] = np.concatenate([part.rows for part in parts])[best]
        activations[index, :, :n_best] = np.take_along_axis(values, best, axis=1)
        return n_best

    tables = []
    for index, n_best in enumerate(list(in_torch_threads(find, range(len(patients)), network.centre.device))):
        channel = np.repeat(np.arange(len(leading)), n_best)
        columns = {
            "patient": names[index],
            "channel": channel + 1,
            "effect": effects[channel],
            "activation": activations[index, :, :n_best].ravel(),
            **_places(patients[index], rows[index, :, :n_best].ravel()),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def _places(patient: Patient, rows: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
    """The slide of each of a patient's pooled patches, and its row there."""
    starts = np.cumsum([0, *patient.patches_by_slide.values()])
    slide = starts.searchsorted(rows, "right") - 1
    return {"slide": np.array(list(patient.patches_by_slide))[slide], "patch": rows - starts[slide]}


def patch_shares(model: Model, patient: Patient) -> dict[str, Floats]:
    """By slide, each patch's share. Together they are what the images add to the patient's risk.

    A patch is given the risk that the patient would have if all patches were like it, over their number.
    What belongs to no patch, such as the extremes of a feature and the tissue's size, is shared evenly.
    """
    alike = np.zeros(sum(patient.patches_by_slide.values()))
    rows = np.concatenate([part.rows for part in patient.parts])
    alike[rows] = model.slopes[0] * _by_networks(model, patient) + _by_linear_path(model, patient)
    alike += model.image_risk([patient])[0] - alike.mean()
    if cox := model.adjustment:
        alike = (alike - cox.centre[0]) * cox.weights[0] / cox.scale[0]
    ends = np.cumsum(list(patient.patches_by_slide.values()))
    return dict(zip(patient.patches_by_slide, np.split(alike / len(alike), ends[:-1]), strict=True))


@torch.no_grad()
def _by_networks(model: Model, patient: Patient) -> Floats:
    risks = []
    for batch in batches_of(patient.parts, model.members[0].network.centre.device):
        own = []
        for member in model.members:
            network = member.network.eval()
            assert isinstance(network, HGSurvNet)
            nodes, edges = network.convolve(batch)
            own.append(member.risk(network.fuse(nodes, batch.to_owners(edges)).double().numpy(force=True)))
        risks.append(np.mean(own, axis=0))
    return np.concatenate(risks)


def _by_linear_path(model: Model, patient: Patient) -> Floats | float:
    """To first order, and but for a constant. The summaries are in the order of `Patient.readout`."""
    if not (path := model.linear_path):
        return 0.0
    width, spread = len(patient.mean), np.where(patient.deviation > 0, patient.deviation, np.inf)
    weights = model.slopes[1] * (path.weights / path.scale)[:-1].reshape(-1, width)
    of_squares, of_edges = weights[1] / (2 * spread), np.zeros(width)
    if patient.has_topology:
        of_edges = weights[4] / spread**2
        of_squares = of_squares - of_edges * patient.readout[4 * width : 5 * width]
    risks = []
    for part in patient.parts:
        centred = part.features - patient.mean
        risks.append(centred @ weights[0] + centred**2 @ of_squares)
        if patient.has_topology:
            edges = part.nodes_of_edges[-len(centred) :]
            risks[-1] += (edges @ centred / np.diff(edges.indptr)[:, None]) ** 2 @ of_edges
    return np.concatenate(risks)


def explanations(
    model: Model, patients: Sequence[Patient], names: Sequence[str], read: Callable[[str], Bag]
) -> dict[str, Any]:
    """`top_patches`, and the `shares` of every slide, so that any can be mapped without the model."""
    top = with_positions(top_patches(model, patients, names), read)
    shares: dict[str, NDArray[np.float32]] = {}
    placed, device = patients if "x" in top else [], model.members[0].network.centre.device
    found = in_torch_threads(partial(patch_shares, model), placed, device)
    for by_slide in progress(found, "patches' shares", len(placed)):
        shares |= {slide: own.astype(np.float32) for slide, own in by_slide.items()}
    return {"top_patches": top, "shares": shares}


def with_positions(patches: pd.DataFrame, read: Callable[[str], Bag]) -> pd.DataFrame:
    """Add x and y, if any slide has coordinates."""
    patches = patches.assign(x=np.nan, y=np.nan)
    for slide, own in patches.groupby("slide"):
        if (coords := read(str(slide)).coords) is not None:
            patches.loc[own.index, ["x", "y"]] = coords[own["patch"]]
    return patches.dropna(axis=1, how="all")
