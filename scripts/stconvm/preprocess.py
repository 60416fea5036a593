from demarcate.workflow.step import step

import numpy as np

from demarcate.io.spatial.domain_files import without_counts
from demarcate.io.spatial.joint import read_joint
from demarcate.io.spatial.write import write_h5ad
from demarcate.methods.stconvm.histology import expression_and_image
from demarcate.methods.stconvm.settings import StconvmSettings

with step(snakemake, StconvmSettings) as job:
    adata = read_joint(job.samples, job.settings)
    features = expression_and_image(adata, job.settings, job.seed)
    adata.obs["used_image"] = ~np.isnan(features["image"]).all(axis=1)
    write_h5ad(without_counts(adata, "used_image", **features), job.output.spots)
