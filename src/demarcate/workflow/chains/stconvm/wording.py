"""The methods paragraph, for the settings that were used."""

from demarcate.methods.stconvm.settings import ExpressionSettings, StconvmSettings

LEIDEN = "Traag VA, Waltman L, van Eck NJ. From Louvain to Leiden. Sci Rep 9:5233 (2019)."
_STCONVM = "STConVM: the authors' code, https://github.com/sijiabao/STConVM."
_RESNET = "He K, Zhang X, Ren S, Sun J. Deep residual learning for image recognition. CVPR (2016)."
_DEC = "Xie J, Girshick R, Farhadi A. Unsupervised deep embedding for clustering analysis. ICML (2016)."


def expression_sentence(settings: ExpressionSettings) -> str:
    source = (
        f"The log-normalised expression of up to {settings.n_genes:,} variable genes was standardised and"
        if settings.features is None
        else f"The given features ({settings.features}) were"
    )
    scaled = ", with each spot scaled to unit length" if settings.unit_length else ""
    return f"{source} reduced to at most {settings.n_pcs} principal components{scaled}."


def method_paragraph(settings: StconvmSettings, *, used_image: bool) -> tuple[str, list[str]]:
    sentences, citations = [expression_sentence(settings)], [_STCONVM]
    if used_image:
        sentences.append(
            f"H&E crops ({settings.crop_size:g} × the spot spacing) were encoded by {settings.encoder}."
        )
        citations += [_RESNET] if "resnet" in settings.encoder else []
    else:
        sentences.append("No image was used.")
    graphs = [f"its {settings.n_neighbours} nearest neighbours"] if settings.n_neighbours else []
    graphs += [f"all spots within {settings.radius:g} spacings"] if settings.radius else []
    sentences.append(f"Each spot was joined to {' and, in a second graph, to '.join(graphs)}.")
    if settings.network:
        refined = f" and {settings.dec_epochs} with deep embedded clustering" if settings.dec_epochs else ""
        sentences.append(
            f"STConVM's graph autoencoder was trained with {settings.mask_rate:.0%} of spots hidden, for "
            f"{settings.epochs} epochs{refined}."
        )
        citations += [_DEC] if settings.dec_epochs else []
    if settings.embedding == "guided":
        likeness = "the network's reconstructions" if settings.network else "their neighbourhoods"
        sentences.append(
            f"Each spot's components were averaged over up to {settings.n_averaged} nearest spots, weighted "
            f"by the likeness of {likeness}."
        )
    if settings.resolution is not None:
        sentences.append(f"Domains are Leiden communities at resolution {settings.resolution:g}.")
        citations.append(LEIDEN)
    elif settings.clustering == "consensus":
        sentences.append("Domains are the consensus of merged Gaussian mixtures with a shared covariance.")
    else:
        sentences.append("Domains are the components of a Gaussian mixture with a shared covariance.")
    return " ".join(sentences), citations
