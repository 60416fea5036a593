import pytest
import torch

from demarcate.core.optimisers import Adam, Sgd


@pytest.mark.parametrize(
    ("ours", "oracle", "options"), [(Adam, torch.optim.Adam, {}), (Sgd, torch.optim.SGD, {"momentum": 0.9})]
)
def test_steps_are_those_of_torchs_classes_also_for_a_parameter_that_joins_late(ours, oracle, options):
    first, second = ([torch.arange(3.0).requires_grad_(), torch.ones(2).requires_grad_()] for _ in range(2))
    own, theirs = ours(first, 0.01), oracle(second, lr=0.1, weight_decay=0.01, **options)
    for step in range(6):
        theirs.zero_grad()
        for parameters in (first, second):
            sum(one.sin().sum() for one in parameters[: 1 + step // 3]).backward()
        own.step(0.1)
        theirs.step()
    torch.testing.assert_close(first, second)
    assert (first[1] != 1).all()
