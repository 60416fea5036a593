import numpy as np

from demarcate.core.batch import harmonise


def test_batch_offsets_go_and_cell_types_stay_apart():
    rng = np.random.default_rng(0)
    types, batches = rng.integers(3, size=1800), rng.integers(2, size=1800)
    batches[types == 2] = 0
    points = (
        10 * np.eye(10)[types] + 3 * np.eye(10)[5 + types] * batches[:, None] + rng.normal(size=(1800, 10))
    )
    corrected = harmonise(points, batches)

    def gap(first, second):
        return np.linalg.norm(corrected[first].mean(axis=0) - corrected[second].mean(axis=0))

    for kind in (0, 1):
        assert gap((types == kind) & (batches == 0), (types == kind) & (batches == 1)) < 0.8
        assert gap(types == kind, types == 2) > 13
    np.testing.assert_array_equal(corrected, harmonise(points, batches))
