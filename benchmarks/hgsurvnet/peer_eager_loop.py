"""Slide to features as CLAM-style tools do it: OpenSlide, torchvision and an eager fp32 ResNet-50.

Usage: SLIDE OUR_H5 WEIGHTS OUT_NPY. It is handed our coordinates, so it spends nothing on finding tissue.
"""

import sys

import h5py
import numpy as np
import openslide
import torch
from safetensors.torch import load_file
from torchvision import models, transforms

BATCH = 64

slide_path, bag_path, weights, out = sys.argv[1:]
with h5py.File(bag_path) as bag:
    coords, side = bag["coords"][()], int(bag["coords"].attrs["patch_size_level0"])
resnet = models.resnet50().eval()
resnet.load_state_dict(load_file(weights))
network = torch.nn.Sequential(*list(resnet.children())[:7], resnet.avgpool, torch.nn.Flatten())
prepare = transforms.Compose(
    [
        transforms.Resize(224),
        transforms.ToTensor(),
        transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    ]
)
slide = openslide.OpenSlide(slide_path)
features = []
with torch.inference_mode():
    for start in range(0, len(coords), BATCH):
        patches = [
            slide.read_region(corner, 0, (side, side)) for corner in coords[start : start + BATCH].tolist()
        ]
        features.append(network(torch.stack([prepare(patch.convert("RGB")) for patch in patches])).numpy())
np.save(out, np.concatenate(features))
