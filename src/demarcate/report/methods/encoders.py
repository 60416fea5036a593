"""The papers of the image encoders."""

from demarcate.core.encoders import recipes
from demarcate.core.encoders.files import recipe_of

_UNI = (
    "Chen et al. 2024",
    "Chen RJ et al. (2024). Towards a general-purpose foundation model for computational pathology. "
    "Nat Med 30:850.",
)
_HIBOU = (
    "Nechaev et al. 2024",
    "Nechaev D, Pchelnikov A, Ivanova E (2024). Hibou: a family of foundational vision transformers for "
    "pathology. arXiv:2406.05074.",
)
_BY_REPOSITORY = {
    recipes.UNI.repository: _UNI,
    recipes.UNI2.repository: _UNI,
    recipes.VIRCHOW2.repository: (
        "Zimmermann et al. 2024",
        "Zimmermann E et al. (2024). Virchow2: scaling self-supervised mixed magnification models in "
        "pathology. arXiv:2408.00738.",
    ),
    recipes.H_OPTIMUS.repository: (
        "Saillard et al. 2024",
        "Saillard C et al. (2024). H-optimus-0. "
        "https://github.com/bioptimus/releases/tree/main/models/h-optimus/v0.",
    ),
    recipes.GIGAPATH.repository: (
        "Xu et al. 2024",
        "Xu H et al. (2024). A whole-slide foundation model for digital pathology from real-world data. "
        "Nature 630:181.",
    ),
    recipes.PHIKON2.repository: (
        "Filiot et al. 2024",
        "Filiot A, Jacob P, Mac Kain A, Saillard C (2024). Phikon-v2, a large and public feature extractor "
        "for biomarker prediction. arXiv:2409.09173.",
    ),
    recipes.MIDNIGHT.repository: (
        "Karasikov et al. 2025",
        "Karasikov M et al. (2025). Training state-of-the-art pathology foundation models with orders of "
        "magnitude less data. arXiv:2504.05186.",
    ),
    recipes.HIBOU.repository: _HIBOU,
    recipes.HIBOU_B.repository: _HIBOU,
}
_BY_ARCHITECTURE = {
    "resnet": (
        "He et al. 2016",
        "He K, Zhang X, Ren S, Sun J (2016). Deep residual learning for image recognition. CVPR.",
    ),
    "dinov2": (
        "Oquab et al. 2023",
        "Oquab M et al. (2023). DINOv2: learning robust visual features without supervision.",
    ),
}


def cited_encoder(encoder: str) -> tuple[str, list[str]]:
    """The encoder's name with its citation, and the work that this cites. An unknown one gets none."""
    recipe, name = recipe_of(encoder), encoder.rstrip("/").rpartition("/")[2].casefold()
    papers = [_BY_REPOSITORY.get(recipe.repository)] if recipe else []
    papers += [paper for word, paper in _BY_ARCHITECTURE.items() if word in name]
    if paper := next(filter(None, papers), None):
        return f"{encoder} ({paper[0]})", [paper[1]]
    return encoder, []
