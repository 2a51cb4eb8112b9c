"""Keeping the memory of one gradient for the next."""

import numpy as np


def reuse_temporaries() -> None:
    """Call before a loop of gradients: on Linux it saves up to a third of their time.

    glibc hands a freed tape back to the system, and faults it in again at the next step. Freeing
    one large block raises its thresholds for that to the block's size (see mallopt(3)).
    """
    np.empty(30_000_000, np.uint8)
