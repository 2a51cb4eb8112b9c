"""How much loss the QQ equality forces on every projective model, of any dimension and state."""

from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.core.orders import all_orders
from noe_ref.core.outcomes import all_answers


def qq_floor(distributions: Array) -> float:
    """A lower bound on any projective model's mean LMS loss over all orders, given as (N!, 2^N).

    A projective model's distributions p obey linear equations A p = 0. After any shared opening
    and its answers, swapping the next two questions keeps the chance that their answers differ.
    And the opening's answers do not depend on what follows. The bound is the squared distance from
    the data to that subspace. For two questions it is q²/4.

    >>> import noe_ref as noe
    >>> round(qq_floor(noe.d1([0.1, 0.5]).distributions), 12)
    0.0064
    """
    from scipy.sparse.linalg import lsqr

    equations = _equations(distributions.shape[1].bit_length() - 1)
    shortest = lsqr(equations, equations @ distributions.ravel(), atol=1e-12, btol=1e-12)[0]
    return float(shortest @ shortest / len(distributions))


@cache
def _equations(n: int) -> Any:
    """The sparse matrix A. Each row says that two orders give one event the same probability."""
    from scipy.sparse import csr_array, kron, vstack

    orders, answers, blocks = all_orders(n).tolist(), all_answers([2] * n), []
    for k in range(n - 1):
        openings = np.arange(2**n) >> (n - k) == np.arange(2**k)[:, None]
        differ = answers[:, k] != answers[:, k + 1]
        for events, width in ((openings, 0), (openings * differ, 2)):
            alike = defaultdict(list)
            for row, order in enumerate(orders):
                alike[*order[:k], frozenset(order[k : k + width])].append(row)
            pairs = np.array([(first, other) for first, *rest in alike.values() for other in rest])
            first, other = np.eye(len(orders))[pairs.T]
            blocks.append(kron(csr_array(first - other), csr_array(events * 1.0)))
    return vstack(blocks, format="csr")
