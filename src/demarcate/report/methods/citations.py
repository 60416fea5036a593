"""The works that several methods cite."""

LEIDEN = (
    "Traag VA, Waltman L, van Eck NJ (2019). From Louvain to Leiden: guaranteeing well-connected "
    "communities. Sci Rep 9:5233."
)
UMAP = (
    "McInnes L, Healy J, Melville J (2018). UMAP: Uniform Manifold Approximation and Projection for "
    "Dimension Reduction. arXiv:1802.03426."
)
HARMONY = (
    "Korsunsky I et al. (2019). Fast, sensitive and accurate integration of single-cell data with Harmony. "
    "Nat Methods 16:1289."
)
SMYTH = (
    "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential expression in "
    "microarray experiments. Stat Appl Genet Mol Biol 3:3."
)
BENJAMINI = (
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful approach "
    "to multiple testing. J R Stat Soc B 57:289."
)
