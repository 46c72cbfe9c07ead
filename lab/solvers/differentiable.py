"""Teaches autograd the one thing that it cannot see into: a product with S."""

from collections.abc import Callable
from functools import cache
from typing import Any

from lab.core.arrays import Array
from lab.solvers.toolkit import Covariance


def automatic_gradient(
    function: Callable[[Any, Array], Any], S: Covariance
) -> Callable[[Array], Array]:
    """The gradient of `function(S, w)` with respect to w; of each run's, in a sweep."""
    from autograd import elementwise_grad  # it loads SciPy, which other solvers need not wait for

    traced = _Traced(S)
    return elementwise_grad(lambda w: function(traced, w))  # type: ignore[no-any-return]


class _Traced:
    def __init__(self, S: Covariance) -> None:
        self._S = S

    def __matmul__(self, w: Array) -> Any:
        return _product()(w, self._S)


@cache
def _product() -> Any:
    from autograd.extend import defvjp, primitive

    product = primitive(lambda w, S: S @ w)
    # S is symmetric, so the backward pass is one more product with it, and is counted as one.
    defvjp(product, lambda result, w, S: lambda upstream: S @ upstream)
    return product
