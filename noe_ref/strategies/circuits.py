"""Strategies for circuits. Operations are drawn one by one, so any can be shrunk away."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass

from hypothesis import strategies as st

from noe_ref.circuits import noise
from noe_ref.circuits.circuit import Circuit
from noe_ref.circuits.expressions import Expression, bit, register, register_names
from noe_ref.circuits.features import CLASSICAL, MEASUREMENTS, as_features
from noe_ref.circuits.gates import N_ANGLES, WIDTHS
from noe_ref.circuits.operations import (
    Assign,
    Block,
    For,
    Gate,
    If,
    Measure,
    Operation,
    Reset,
    While,
)
from noe_ref.core import checks
from noe_ref.strategies.drawing import length
from noe_ref.strategies.scalars import angles

_BLOCKS = ("if_", "for_", "while_")
_ORDINARY = ("x", "h", "measure", "reset", *WIDTHS, "measure_pauli")
_KINDS = tuple(dict.fromkeys((*_ORDINARY, "assign", *_BLOCKS, *noise.NAMES)))
#: What `programs` may use.
PROGRAM_FEATURES = (*_KINDS, "when", "controlled", "error")

#: Drawn more often than the others.
_OFTEN = ("ry", "h", "cx", "swap", "reset", *MEASUREMENTS, "assign", *_BLOCKS * 2)
_ANGLES, _RATES = angles(), st.sampled_from((0.25, 0.0, 0.1, 1e-6, 0.3))
_TURNS = {"h": (), "ry": (1.0,), "rx": (2.0,)}
_SELDOM = st.sampled_from((False, False, True))


@st.composite
def circuits(
    draw: st.DrawFn,
    *,
    max_qubits: int = 3,
    max_measurements: int = 4,
    max_operations: int = 30,
    operations: Collection[str] | None = None,
) -> Circuit:
    """Circuits with at least one measurement, each into a new bit, and without blocks.

    Parameters
    ----------
    max_qubits, max_measurements, max_operations
        The most of each in a circuit.
    operations
        The Circuit methods that may be used, and the options "when" and "postselect"; by default
        `conformance.FEATURES`. "when:x" allows a condition on x alone. A postselected outcome has
        a probability of at least 1e-3. Blocks and assignments are left out: see `programs`.

    Returns
    -------
    SearchStrategy
        Of Circuits, which shrink to the fewest operations.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(circuits(), lambda _: True)
    Circuit(1).measure(0)
    """
    allowed = as_features(operations).difference(CLASSICAL)  # which need a register
    palette = _Palette(allowed, *_sizes(draw, max_qubits))
    most, records = checks.count(max_measurements, "max_measurements"), 0
    kept = []
    for op in palette.whole(draw, max_operations):
        if isinstance(op, Measure) and (records := records + 1) > most:
            continue
        if isinstance(when := op.when, tuple):  # it counts back from the latest record
            earlier = min(records, most)
            op = op.replace(condition=bit(~when[0] % earlier) == when[1] if earlier else None)
        kept.append(op)
    circuit = Circuit(palette.width(kept), kept)
    return _postselected(draw, circuit) if "postselect" in palette.allowed else circuit


@st.composite
def programs(
    draw: st.DrawFn,
    *,
    max_qubits: int = 3,
    max_bits: int = 3,
    max_operations: int = 30,
    operations: Collection[str] | None = None,
) -> Circuit:
    """Circuits with a register c, conditions, assignments, blocks, loops that end, and noise.

    Parameters
    ----------
    max_qubits, max_bits
        The most of each in a circuit.
    max_operations
        The most outside blocks. A block has up to three more, and blocks nest two deep.
    operations
        The Circuit methods that may be used, and the options "when", "controlled" and "error".
        By default all of PROGRAM_FEATURES. A "while_" needs "reset", "h" and "measure" to end it.

    Returns
    -------
    SearchStrategy
        Of Circuits, which shrink to the fewest operations.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(programs(), lambda _: True)
    Circuit(1).measure(0, 'c[0]')
    """
    allowed = frozenset(PROGRAM_FEATURES if operations is None else operations)
    if isinstance(operations, str) or not allowed <= set(PROGRAM_FEATURES):
        raise ValueError(
            f"operations must be a list of names from: {' '.join(PROGRAM_FEATURES)}; "
            f"got {operations!r:.200}"
        )
    needed = {"reset", "h", "measure"} if "while_" in allowed else set()
    if allowed.isdisjoint(MEASUREMENTS) or not needed <= allowed:
        raise ValueError("operations must include a measurement, and with while_ also reset and h")
    sizes = _sizes(draw, max_qubits)
    bits = register_names("c", draw(st.integers(1, length(max_bits, "max_bits"))))
    palette = _Palette(allowed, *sizes, bits)
    drawn = palette.whole(draw, max_operations)
    return Circuit(palette.width(drawn), drawn, bits)


def _sizes(draw: st.DrawFn, max_qubits: int) -> tuple[int, int]:
    return draw(st.integers(1, length(max_qubits, "max_qubits"))), max_qubits


@dataclass(frozen=True)
class _Palette:
    """What one circuit is drawn from."""

    allowed: frozenset[str]
    n_qubits: int  # a wider gate brings the qubits that it needs
    max_qubits: int
    bits: tuple[str, ...] = ()  # if there are none, each measurement makes a record

    def whole(self, draw: st.DrawFn, max_operations: int) -> Block:
        """Operations with a measurement among them, which is last more often than not.

        From |0...0> and read along Z, most gates show nothing. So if there is room, qubits are
        turned at the start and before that measurement. A collapse hides gates too, so half of
        the circuits have only gates before it.
        """
        room, names = length(max_operations, "max_operations") - 1, self._names(0)
        endings = _operations(self, names + ("reset",) * 12 * ("reset" in names), 0)
        after = [draw(endings) for _ in range(min(draw(st.sampled_from((0, 0, 0, 1, 2))), room))]
        room -= len(after)
        gates = tuple(name for name in dict.fromkeys(names) if name in WIDTHS)
        only_gates: bool = draw(st.booleans())
        operations = _operations(self, gates if gates and only_gates else names, 0)
        body: list[Operation] = []
        for _ in range(3):  # as a list has only about five members
            body += draw(st.lists(operations, max_size=room - len(body)))
        used = sorted({q for op in body for q in op.qubits}) or [0]
        reading = draw(_operations(self, tuple(x for x in MEASUREMENTS if x in self.allowed), 0))
        if reading.name == "measure":
            reading = reading.replace(qubits=(draw(st.sampled_from(used)),))
        turns = [self._turn(draw, q) for q in (*reading.qubits[:1], *used)]
        closing, *opening = [x * (k < room - len(body)) for k, x in enumerate(turns)]
        return (
            *itertools.chain(*opening),
            *body,
            *closing,
            reading.replace(condition=None),
            *after,
        )

    def _turn(self, draw: st.DrawFn, qubit: int) -> list[Operation]:
        """A gate that takes the qubit off the Z axis, or seldom none."""
        name = draw(st.sampled_from(["", *[x for x in _TURNS if x in self.allowed] * 3]))
        return [Gate(name, (qubit,), _TURNS[name])] if name else []

    def width(self, operations: Collection[Operation]) -> int:
        return max([self.n_qubits, *(q + 1 for op in operations for q in op.qubits)])

    def _names(self, depth: int) -> tuple[str, ...]:
        barred = ((), ("while_",), _BLOCKS)[depth]
        names = (x for x in (*_KINDS, *_OFTEN * 2) if x in self.allowed and x not in barred)
        return tuple(name for name in names if WIDTHS.get(name, 1) <= self.max_qubits)

    def _maybe(self, draw: st.DrawFn, option: str) -> bool:
        return option in self.allowed and draw(_SELDOM)

    def _qubits(self, draw: st.DrawFn, count: int) -> tuple[int, ...]:
        free = list(range(max(self.n_qubits, count)))
        return tuple(free.pop(draw(st.integers(0, len(free) - 1))) for _ in range(count))

    def _test(self, draw: st.DrawFn) -> Expression:
        if not self.bits:
            return bit(draw(st.integers(0, 3))) == 1 - draw(st.integers(0, 1))
        a, b = (bit(draw(st.sampled_from(self.bits))) for _ in range(2))
        number, k = register("c", len(self.bits)), draw(st.integers(0, 2 ** len(self.bits) - 1))
        tests = [a, ~a, number == k, number != k, number > k, number <= k, a & b, a | ~b, a ^ b]
        return tests[draw(st.integers(0, len(tests) - 1))]

    def operation(self, draw: st.DrawFn, name: str, depth: int) -> Operation:
        if name in _BLOCKS:
            return self._flow(draw, name, depth)
        op = self._simple(draw, name)
        option = "when" if "when" in self.allowed else f"when:{name}"
        if (self.bits or name in WIDTHS) and self._maybe(draw, option):
            return op.replace(condition=self._test(draw))
        return op

    def _simple(self, draw: st.DrawFn, name: str) -> Operation:
        if name in WIDTHS:
            controlled = WIDTHS[name] < self.max_qubits and self._maybe(draw, "controlled")
            controls = (1 - draw(st.integers(0, 1)),) if controlled else ()
            qubits = self._qubits(draw, WIDTHS[name] + controlled)
            turns = tuple(draw(_ANGLES) for _ in range(N_ANGLES[name]))
            return Gate(name, qubits, turns, controls=controls)
        if name in MEASUREMENTS:
            return self._measurement(draw, name)
        if name == "assign":
            if draw(st.booleans()):
                return Assign(self.bits, register("c", len(self.bits)) + draw(st.integers(1, 3)))
            return Assign((draw(st.sampled_from(self.bits)),), self._test(draw))
        if name == "reset":
            return Reset(self._qubits(draw, 1))
        rates = tuple(draw(_RATES) for _ in range(3 if name == "pauli_noise" else 1))
        return noise.named(name, rates, self._qubits(draw, 1))

    def _measurement(self, draw: st.DrawFn, name: str) -> Operation:
        if name == "measure":
            op: Operation = Measure(self._qubits(draw, 1))
        else:
            letters = "".join(draw(st.sampled_from("ZXYI")) for _ in range(self.n_qubits))
            string = draw(st.sampled_from("+-")) + (
                letters if letters.strip("I") else "Z" + letters[1:]
            )
            (op,) = Circuit(self.n_qubits).measure_pauli(string).operations
        error = (draw(_RATES), draw(_RATES)) if self._maybe(draw, "error") else None
        return op.replace(bit=draw(st.sampled_from(self.bits or [""])), error=error)

    def _flow(self, draw: st.DrawFn, name: str, depth: int) -> Operation:
        inner = _operations(self, self._names(depth + 1), depth + 1)
        body = tuple(draw(st.lists(inner, min_size=name != "while_", max_size=3)))
        if name == "for_":
            return For(draw(st.sampled_from((2, 1, 0, 3))), body)
        if name == "if_":
            return If(self._test(draw), body, tuple(draw(st.lists(inner, max_size=2))))
        flag, coin = draw(st.sampled_from(self.bits)), self._qubits(draw, 1)
        toss = Reset(coin), Gate("h", coin), Measure(coin, flag)
        return While(bit(flag) == draw(st.integers(0, 1)), (*body, *toss))


@st.composite
def _operations(
    draw: st.DrawFn, palette: _Palette, names: tuple[str, ...], depth: int
) -> Operation:
    return palette.operation(draw, draw(st.sampled_from(names)), depth)


def _postselected(draw: st.DrawFn, circuit: Circuit) -> Circuit:
    """Some measurements are required to read what they do in one of the likely outcomes."""
    chosen = draw(st.sets(st.integers(0, circuit.n_measurements - 1), max_size=2))
    if not chosen:
        return circuit
    records = sorted(chosen)
    likely = [outcome for outcome, p in circuit.outcomes(records).items() if p >= 1e-3]
    wanted = dict(zip(records, map(int, draw(st.sampled_from(likely))), strict=True))
    changed = [
        op.replace(postselect=wanted[op.record]) if op.record in wanted else op
        for op in circuit.operations
    ]
    return Circuit(circuit.n_qubits, changed)
