"""Many independent minimisations at once, by L-BFGS.

On small models a gradient costs about the same for one set of parameters as for dozens. SciPy's
minimisers take one problem at a time, and on a sum of problems they share one step length and one
curvature estimate among them all. Here each problem keeps its own.
"""

import math

import numpy as np
from autograd import make_vjp

from noe_ref.core import limits
from noe_ref.core.autodiff import Array
from noe_ref.models.base import Shape
from noe_ref.models.chunking import ArrayFunction

_MEMORY = 20
_MOST_MEMORY = 80  # for a few small problems, on which a longer memory costs next to nothing


def minimise(
    loss: ArrayFunction,
    starts: Array,
    batch: Shape,
    steps: int,
    tolerance: float,
    free: Array | None = None,
) -> tuple[Array, Array]:
    """Where each of a `batch` of starts ends, and its loss. `loss` gives one number for each.

    Only the parameters marked in `free` move; by default all do.

    >>> ends, _ = minimise(lambda x: ((x - 3) ** 2).sum(axis=1), np.zeros((2, 1)), (2,), 9, 1e-9)
    >>> ends.round(6).tolist()
    [[3.0], [3.0]]
    """
    descent = Descent(loss, starts, batch, free)
    descent.run(steps, tolerance)
    return descent.params, descent.losses.reshape(batch)


class Differentiated:
    """A loss with its gradient, for a loop of steps.

    Each step's tape is dropped only once the next has been recorded. Otherwise its memory goes back
    to the system and is fetched again at every step, which can take as long as the arithmetic.
    """

    def __init__(self, loss: ArrayFunction) -> None:
        self._record = make_vjp(loss)

    def __call__(self, params: Array) -> tuple[Array, Array]:
        """A batch's losses, and their gradients in the shape of the parameters."""
        with np.errstate(all="ignore"):  # a step may land where the loss is infinite
            self._pull_back, losses = self._record(params)
            return losses, self._pull_back(np.ones(np.shape(losses)))


def finite(slopes: Array) -> Array:
    """The slopes, with 0 for any that is NaN or infinite."""
    return np.where(np.isfinite(slopes), slopes, 0)


class Descent:
    """The minimisations of `minimise`, which can be paused and thinned out.

    Attributes
    ----------
    losses, slopes
        Where each problem stands: its loss, and a row with the gradient by its free parameters.
    """

    def __init__(
        self, loss: ArrayFunction, starts: Array, batch: Shape, free: Array | None = None
    ) -> None:
        self._loss, self._batch = Differentiated(loss), batch
        self._shape = starts.shape[len(batch) :]
        self._starts = starts.reshape(math.prod(batch), -1)
        self._free = slice(None) if free is None or free.all() else np.flatnonzero(free)
        self._x = self._starts[:, self._free]
        self.losses, g = self._evaluate(self._x)
        self.slopes = finite(g)
        self._curvature = _Curvature(*self._x.shape)
        self._scale = 1 / np.maximum(np.linalg.norm(self.slopes, axis=1), 1e-8)
        self._length = np.ones(len(g))

    @property
    def params(self) -> Array:
        """The parameters as they stand, in the shape of the starts."""
        return self._whole(self._x)

    def run(self, steps: int, tolerance: float) -> bool:
        """Take up to `steps` steps, and say whether every problem settled before they ran out.

        A problem has settled when its next step promises a fall of less than `tolerance`. One whose
        step fails to give a sufficient fall stays where it is, and tries a shorter step next time.
        """
        for _ in range(steps):
            f, g = self.losses, self.slopes
            s = self._curvature.direction(g, self._scale) * self._length[:, None]
            promise = -np.vecdot(g, s)
            if promise.max() < tolerance:
                return True
            new_f, new_g = self._evaluate(self._x + s)
            taken = (new_f <= f - 1e-4 * promise) & np.isfinite(new_g).all(axis=1)
            self.losses = np.where(taken, new_f, f)
            self.slopes = np.where(taken[:, None], new_g, g)
            y = self.slopes - g
            sy, yy = np.vecdot(s, y), np.vecdot(y, y)
            curved = (sy > 1e-8 * abs(promise)) & (yy > 1e-100)
            if curved.any():
                self._curvature.add(s, y, sy, curved)
            np.divide(sy, yy, out=self._scale, where=curved)
            self._length = np.where(curved, 1, self._length * np.where(taken, 2, 0.3))
            self._x = self._x + s * taken[:, None]
        return False

    def keep_best(self, n: int, loss: ArrayFunction) -> Array:
        """Go on with the n lowest problems, and give their old rows. `loss` is for a batch of n."""
        rows = np.argsort(self.losses)[:n]
        self._loss, self._batch = Differentiated(loss), (n,)
        self._starts, self._x = self._starts[rows], self._x[rows]
        self.losses, self.slopes = self.losses[rows], self.slopes[rows]
        self._scale, self._length = self._scale[rows], self._length[rows]
        self._curvature = self._curvature.of(rows)
        return rows

    def _whole(self, x: Array) -> Array:
        params = self._starts.copy()
        params[:, self._free] = x
        return params.reshape(self._batch + self._shape)

    def _evaluate(self, x: Array) -> tuple[Array, Array]:
        f, g = self._loss(self._whole(x))
        return np.where(np.isnan(f), np.inf, f).ravel(), g.reshape(len(x), -1)[:, self._free]


class _Curvature:
    """Each problem's last steps s and changes of gradient y, which stand for its inverse Hessian.

    This is the compact form of Byrd, Nocedal and Schnabel (1994). Its few matrix products give
    what the usual two loops over the pairs give. R is the triangle of s_i·y_j with i no later than
    j, and its inverse is kept up to date.
    """

    def __init__(self, n_problems: int, n: int, memory: int = _MEMORY) -> None:
        self._s, self._y = np.zeros((2, n_problems, memory, n))
        self._sy = np.zeros((n_problems, memory, 1))
        self._inverse = np.zeros((n_problems, memory, memory))
        self._oldest = 0

    def of(self, rows: Array) -> "_Curvature":
        """That of some of the problems, with a longer memory if that is cheap."""
        _, m, n = self._s.shape
        cheap = min(limits.BLOCK // (2 * len(rows) * (n + _MOST_MEMORY)), _MOST_MEMORY)
        new, by_age = _Curvature(len(rows), n, max(m, cheap)), np.roll(np.arange(m), -self._oldest)
        new._s[:, -m:], new._y[:, -m:] = self._s[rows][:, by_age], self._y[rows][:, by_age]
        new._sy[:, -m:] = self._sy[rows][:, by_age]
        new._inverse[:, -m:, -m:] = self._inverse[np.ix_(rows, by_age, by_age)]
        return new

    def add(self, s: Array, y: Array, sy: Array, useful: Array) -> None:
        """Replace the oldest pair. Where it is not `useful`, the new one has no effect."""
        k, self._oldest = self._oldest, (self._oldest + 1) % self._s.shape[1]
        weight = useful / np.where(useful, sy, 1)
        self._s[:, k], self._y[:, k], self._sy[:, k, 0], self._inverse[:, k] = s, y, sy, 0
        self._inverse[:, :, k] = 0
        column = self._inverse @ (self._s @ y[..., None])
        self._inverse[:, :, k] = -weight[:, None] * column[..., 0]
        self._inverse[:, k, k] = weight

    def direction(self, g: Array, scale: Array) -> Array:
        """-H g, where H is `scale` times the identity in directions that no pair has seen."""
        alpha = self._inverse @ (self._s @ g[..., None])
        r = scale[:, None, None] * (g[:, None] - alpha.mT @ self._y)
        beta = (self._sy * alpha - self._y @ r.mT).mT @ self._inverse
        return -(r + beta @ self._s)[:, 0]
