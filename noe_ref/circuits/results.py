"""What running a circuit gives: its exact distribution, the states that it leaves, or shots."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from noe_ref.circuits.builder import Builder
from noe_ref.circuits.engine.runs import Execution
from noe_ref.circuits.expressions import bit_name
from noe_ref.core import limits, mixtures, outcomes, sampling
from noe_ref.core.autodiff import Array, Nested, Rng, anp, sum_by_index, traced
from noe_ref.core.orders import distinct_integers
from noe_ref.core.states import is_density_matrix

#: Names of bits or of whole registers. An integer k is record k.
Bits: TypeAlias = str | Iterable[str | int] | None

OUTCOMES = limits.Limit(2**21, "outcomes")


class ResultMethods(Builder):
    """The methods of `Circuit` that run it."""

    def outcomes(self, bits: Bits = None, state: Nested | None = None) -> dict[str, Any]:
        """The probability of each value of the bits that can occur, Σ |K_N ... K_1 ψ|².

        Parameters
        ----------
        bits
            The bits or registers to list; the others are summed over. By default `self.bits`.
        state
            A ket or a density matrix to start from, in place of |0...0>.

        Returns
        -------
        dict
            Strings such as "011", the first of `bits` leftmost, with their probabilities: floats,
            or arrays for a batch. Postselection conditions them all, and raises
            ImpossibleOutcomeError if it leaves nothing.

        Examples
        --------
        >>> from noe_ref import Circuit
        >>> Circuit(2).x(1).measure(0, "a").measure(1, "b").outcomes(["b", "a"])
        {'10': 1.0}
        """
        names = self.named_bits(bits)
        memory, p = Execution(self, names, state).probabilities(OUTCOMES)
        memory = memory.astype(np.int64, copy=False) if len(names) < 63 else memory
        found, place = distinct_integers(memory, 1 << len(names))
        limits.ANSWERS.check(
            len(found) * len(names) / 8, "listing these outcomes", "ask fewer bits"
        )
        totals = sum_by_index(anp.moveaxis(p, -1, 0) if p.ndim > 1 else p, place, len(found))
        each = totals if traced(totals) or totals.ndim > 1 else totals.tolist()
        one = 1 << len(names)  # before the digits, so that leading zeros are written
        keys = [bin(one | index)[3:] for index in found.tolist()]
        return dict(zip(keys, each, strict=True))

    def distribution(self, state: Nested | None = None, *, bits: Bits = None) -> Array:
        """`outcomes` as a dense array, the first bit being the most significant digit.

        Parameters
        ----------
        state, bits
            As for `outcomes`.

        Returns
        -------
        ndarray
            Shape (..., 2^len(bits)). Impossible outcomes keep their places.

        Examples
        --------
        >>> from noe_ref import Circuit
        >>> Circuit(1).x(0).measure(0).reset(0).measure(0).distribution().tolist()
        [0.0, 0.0, 1.0, 0.0]
        """
        names = self.named_bits(bits)
        run = Execution(self, names, state)
        size = math.prod(run.batch) << len(names)
        limits.PROBABILITIES.check(size, "every outcome of this circuit", "call outcomes or sample")
        memory, p = run.probabilities(limits.Limit(2 * limits.PROBABILITIES.most, "branches"))
        return _by_outcome(p, memory, len(names), axis=-1)

    def branches(self, state: Nested | None = None) -> Array:
        """The final ket of each outcome, whose squared norm is its entry in `distribution`.

        Parameters
        ----------
        state
            A ket to start from, in place of |0...0>.

        Returns
        -------
        ndarray
            Shape (..., 2^len(bits), 2^n_qubits).

        Examples
        --------
        >>> from noe_ref import Circuit
        >>> Circuit(1).x(0).measure(0).branches().real.tolist()
        [[0.0, 0.0], [0.0, 1.0]]
        """
        if is_density_matrix(state):
            raise ValueError("a mixed start leaves states that are not kets; call density_matrices")
        final = self._to_the_end(state, "ket", 1).states(pure=True)
        return _by_outcome(final.kets[0].swapaxes(-1, -2), final.memory, len(self.bits), axis=-2)

    def density_matrices(self, state: Nested | None = None) -> Array:
        """The final state of each outcome, whose trace is its entry in `distribution`.

        Parameters
        ----------
        state
            A ket or a density matrix to start from, in place of |0...0>.

        Returns
        -------
        ndarray
            Shape (..., 2^len(bits), 2^n_qubits, 2^n_qubits).

        Examples
        --------
        >>> from noe_ref import Circuit
        >>> Circuit(1).h(0).reset(0).density_matrices().real.round(12).tolist()
        [[[1.0, 0.0], [0.0, 0.0]]]
        """
        found, rows = self._to_the_end(state, "density matrix", 2).states().by_memory()
        return _by_outcome(mixtures.density_matrices(rows), found, len(self.bits), axis=-3)

    def sample(
        self, shots: int, state: Nested | None = None, rng: Rng = None, *, bits: Bits = None
    ) -> Array:
        """Shots drawn from `outcomes`. There may be far more outcomes than could be listed.

        Parameters
        ----------
        shots
            How many to draw. Those that postselection rejects are drawn again.
        state, bits
            As for `outcomes`.
        rng
            A seed or a NumPy generator.

        Returns
        -------
        ndarray
            A row of bits for each shot.

        Examples
        --------
        >>> from noe_ref import Circuit
        >>> Circuit(1).x(0).measure(0).reset(0).measure(0).sample(2).tolist()
        [[1, 0], [1, 0]]
        """
        names = self.named_bits(bits)
        shots = sampling.as_shots(shots, len(names))
        memory, chosen = Execution(self, names, state).shots(shots, np.random.default_rng(rng))
        used, place = distinct_integers(chosen, len(memory))
        return outcomes.binary_digits(memory[used], len(names))[place]

    def named_bits(self, bits: Bits) -> Sequence[str]:
        """The bits that a `bits=` argument names, with registers and records written out."""
        if bits is None:
            return self.bits
        if not isinstance(bits, Iterable) or isinstance(bits, set | frozenset):
            raise TypeError(f"bits must be a list of names, got {type(bits).__name__}")
        listed = [bits] if isinstance(bits, str) else bits
        names = [name for x in listed for name in self._register(bit_name(x))]
        for name in (name for name in names if not self._has(name)):
            known = ", ".join(self.bits[:8]) + ", ..." * (len(self.bits) > 8)
            raise ValueError(f"bits names {name!r}, but the circuit's bits are: {known or 'none'}")
        if len(set(names)) < len(names):
            raise ValueError(f"bits must name each bit once, got {names!s:.200}")
        return names

    def _to_the_end(self, state: Nested | None, kind: str, axes: int) -> Execution:
        what, power = f"every outcome's {kind}", len(self.bits) + axes * self.n_qubits
        limits.AMPLITUDES.check(1 << power, what, "use fewer qubits or bits")
        run = Execution(self, self.bits, state, tuple(range(self.n_qubits)))
        limits.AMPLITUDES.check(math.prod(run.batch) << power, what, "use a smaller batch")
        return run


def _by_outcome(parts: Array, memory: Array, n_bits: int, axis: int) -> Array:
    """Along `axis`, each outcome's place holds the sum of the parts that have its memory."""
    index = memory.astype(np.intp, copy=False)
    if parts.ndim == -axis:  # there is no batch
        return sum_by_index(parts, index, 1 << n_bits)
    return anp.moveaxis(sum_by_index(anp.moveaxis(parts, axis, 0), index, 1 << n_bits), 0, axis)
