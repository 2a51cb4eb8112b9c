"""A circuit's exact distribution, the states that it leaves, and its other forms."""

import copy
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.circuits import powers, printing, rewriting
from noe_ref.circuits.builder import Builder
from noe_ref.circuits.engine.runs import Execution
from noe_ref.circuits.expressions import Operand, as_operand, bit_name
from noe_ref.circuits.features import features_of
from noe_ref.circuits.operations import Operation, Qubits, walk
from noe_ref.circuits.qasm import reading, writing
from noe_ref.core import checks, limits, mixtures, outcomes, sampling
from noe_ref.core.autodiff import Array, Nested, Rng, anp, sum_by_index, traced, value
from noe_ref.core.orders import distinct_integers
from noe_ref.core.states import is_density_matrix

#: Names of bits or of whole registers. An integer k is record k.
Bits: TypeAlias = str | Iterable[str | int] | None

OUTCOMES = limits.Limit(2**21, "outcomes")


class Circuit(Builder):
    """Gates, measurements, noise and classical control, on qubits and bits that start at 0.

    Each method returns a new circuit. Angles, matrices and rates may be traced by Autograd, and
    may be arrays, which broadcast to a batch. Qubit 0 is the leftmost Kronecker factor.

    Parameters
    ----------
    n_qubits
        How many qubits it has.
    operations
        Entries of another circuit's `operations`.
    bits, hidden_bits
        Names to declare before any that the operations write.

    Examples
    --------
    >>> bell = Circuit(2).h(0).cx(0, 1)
    >>> bell.measure(0).x(1, when=(0, 1)).measure(1).distribution().round(12).tolist()
    [0.5, 0.0, 0.5, 0.0]
    """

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
        >>> Circuit(2).x(1).measure(0, "a").measure(1, "b").outcomes(["b", "a"])
        {'10': 1.0}
        """
        names = self.named_bits(bits)
        memory, p = Execution(self, names, state).probabilities(OUTCOMES)
        found, place = np.unique(memory, return_inverse=True)
        limits.ANSWERS.check(
            len(found) * len(names) / 8, "listing these outcomes", "ask fewer bits"
        )
        totals = sum_by_index(anp.moveaxis(p, -1, 0), place, len(found))
        each = totals if traced(totals) or totals.ndim > 1 else totals.tolist()
        keys = (f"{index:0{len(names)}b}"[: len(names)] for index in found.tolist())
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
        >>> Circuit(1).x(0).measure(0).reset(0).measure(0).sample(2).tolist()
        [[1, 0], [1, 0]]
        """
        names = self.named_bits(bits)
        shots = sampling.as_shots(shots, len(names))
        memory, chosen = Execution(self, names, state).shots(shots, np.random.default_rng(rng))
        used, place = distinct_integers(chosen, len(memory))
        return outcomes.binary_digits(memory[used], len(names))[place]

    @property
    def angles(self) -> Array:
        """Each angle as written, apart from those that depend on bits: shape (..., n_angles)."""
        if self.new_angles is not None:
            return self.new_angles * 1.0
        angles = self.derived(rewriting.angles_of)
        if all(type(angle) is float for angle in angles):
            return np.array(angles)
        zeros = np.zeros(np.broadcast_shapes(*{np.shape(value(angle)) for angle in angles}))
        return anp.stack([angle + zeros for angle in angles], axis=-1)

    def with_angles(self, angles: Nested) -> Self:
        """The same circuit with other `angles`: what to differentiate through.

        Parameters
        ----------
        angles
            Shape (..., n_angles), in the order of `self.angles`.

        Returns
        -------
        Circuit

        Examples
        --------
        >>> from autograd import jacobian
        >>> c = Circuit(1).ry(np.pi / 2, 0).measure(0)
        >>> jacobian(lambda t: c.with_angles(t).distribution())(c.angles).round(12).tolist()
        [[-0.5], [0.5]]
        """
        checked, n_angles = checks.reals(angles, "angles"), len(self.derived(rewriting.angles_of))
        if checked.shape[-1:] != (n_angles,):
            raise ValueError(
                f"angles must have shape (..., {n_angles}), one for each rotation; "
                f"got {checked.shape}"
            )
        changed = copy.copy(self)
        changed.new_angles = checked if traced(checked) else checked.copy()
        return changed

    def matrix(self) -> Array:
        """The unitary of a circuit of gates alone.

        Returns
        -------
        ndarray
            Shape (..., 2^n_qubits, 2^n_qubits).

        Examples
        --------
        >>> Circuit(1).x(0).s(0).matrix().imag.tolist()
        [[0.0, 0.0], [1.0, 0.0]]
        """
        limits.DIMENSION.check(1 << self.n_qubits, "this circuit's matrix", "use fewer qubits")
        return self._matrix_on(tuple(range(self.n_qubits)))

    def inverse(self) -> Self:
        """The circuit of gates that undoes this one.

        Returns
        -------
        Circuit

        Examples
        --------
        >>> Circuit(1).s(0).rx(0.5, 0).inverse()
        Circuit(1).rx(-0.5, 0).sdg(0)
        """
        rewriting.require_gates(operations := self.operations, "inverse")
        return self._with(rewriting.inverse(operations))

    def power(self, exponent: Operand) -> Self:
        """U^k = Σ exp(ikφ) Π_φ of a circuit of gates, with each eigenphase φ in (-π, π].

        Parameters
        ----------
        exponent
            Any real number, or an expression of this circuit's bits.

        Returns
        -------
        Circuit

        Examples
        --------
        >>> Circuit(1).p(0.5, 0).power(4)
        Circuit(1).p(2.0, 0)
        """
        rewriting.require_gates(operations := self.operations, "power")
        return self._with(
            powers.power(operations, as_operand(exponent, "exponent"), self._matrix_on)
        )

    @property
    def features(self) -> set[str]:
        """The names of the operations in use, and of their options, such as "when"."""
        return features_of(self.operations)

    def decomposed(self) -> Self:
        """The same distribution and angles, without measure_pauli, swap, rxx, ryy or rzz.

        Returns
        -------
        Circuit
            With one more qubit, if a string of I's alone is measured.

        Examples
        --------
        >>> Circuit(2).measure_pauli("ZX").decomposed()
        Circuit(2).h(1).cx(0, 1).measure(1).cx(0, 1).h(1)
        """
        operations = self.operations
        spare = any(op.name == "measure_pauli" and not op.qubits for op in walk(operations))
        return self._with(rewriting.decomposed(operations, self.n_qubits), spare)

    @classmethod
    def from_qasm(cls, text: str, inputs: Mapping[str, ArrayLike] | None = None) -> Self:
        """The circuit that an OpenQASM 2 or 3 program describes. It needs the `qasm` extra.

        Parameters
        ----------
        text
            The program. It may include the standard libraries; `noe.read_qasm` also allows files.
        inputs
            A value for each `input` of the program, by name. Autograd may trace them.

        Returns
        -------
        Circuit
            Its qubits and bits are the program's, in the order declared.

        Examples
        --------
        >>> Circuit.from_qasm("qubit q; bit[2] c; U(pi, 0, 0) q; c[1] = measure q;").outcomes()
        {'01': 1.0}
        """
        return cls(*reading.read(text, inputs)[:4])

    def qasm(self, version: int = 2) -> str:
        """The circuit as an OpenQASM program. Record k is the register mk.

        Parameters
        ----------
        version
            2, in the gates of the original qelib1.inc, or 3, which also has blocks, loops and
            expressions. What the version cannot say, such as noise, raises a ValueError.

        Returns
        -------
        str

        Examples
        --------
        >>> Circuit(1).h(0).measure(0).qasm().splitlines()[-2:]
        ['h q[0];', 'measure q[0] -> m0[0];']
        """
        return writing.write(self, version)

    def __repr__(self) -> str:
        return printing.python_code(self)

    def _with(self, operations: Iterable[Operation], more_qubits: int = 0) -> Self:
        return type(self)(self.n_qubits + more_qubits, operations, self.bits, self.hidden_bits)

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

    def _matrix_on(self, qubits: Qubits) -> Array:
        rewriting.require_gates(operations := self.operations, "a matrix")
        if any(op.expressions() for op in walk(operations)):
            raise ValueError("a gate here depends on bits, so the circuit has no one matrix")
        return Execution(self, (), None, qubits).matrix()


def read_qasm(
    path: str | os.PathLike[str], inputs: Mapping[str, ArrayLike] | None = None
) -> Circuit:
    """The circuit that an OpenQASM 2 or 3 file describes. It needs the `qasm` extra.

    Parameters
    ----------
    path
        The file. It may include the standard libraries, and files in its own folder.
    inputs
        A value for each `input` of the program, by name. Autograd may trace them.

    Returns
    -------
    Circuit
        Its qubits and bits are the program's, in the order declared.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (path := Path(folder, "one.qasm")).write_text(Circuit(1).x(0).measure(0).qasm())
    ...     read_qasm(path).outcomes()
    {'1': 1.0}
    """
    return Circuit(*reading.read(reading.text_of(Path(path)), inputs, Path(path))[:4])


def _by_outcome(parts: Array, memory: Array, n_bits: int, axis: int) -> Array:
    """Along `axis`, each outcome's place holds the sum of the parts that have its memory."""
    index = memory.astype(np.intp, copy=False)
    if parts.ndim == -axis:  # there is no batch
        return sum_by_index(parts, index, 1 << n_bits)
    return anp.moveaxis(sum_by_index(anp.moveaxis(parts, axis, 0), index, 1 << n_bits), 0, axis)
