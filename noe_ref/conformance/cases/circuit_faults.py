"""The known faults of circuits, each as the distribution that it gives on a CircuitCase."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from noe_ref import definition
from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.gates import WAVES
from noe_ref.circuits.operations import Channel, Gate, If, Measure, Operation, Reset
from noe_ref.circuits.rewriting import inverse
from noe_ref.conformance.cases.base import Lookalike, Prediction
from noe_ref.conformance.cases.simpler import each
from noe_ref.conformance.programs.solving import weight
from noe_ref.core import outcomes
from noe_ref.core.autodiff import Array

_ROTATIONS = ("ry", "rx", "rz", "rxx", "ryy", "rzz")


def where(
    test: Callable[[Any], Any], change: Callable[[Any, int], Iterable[Operation]]
) -> Prediction:
    """The distribution when `change(op, n_qubits)` replaces each operation that passes the test."""

    def predict(case: Any) -> Array:
        n = case.n_qubits
        changed = each(case.operations, lambda op: change(op, n) if test(op) else [op])
        spare = any(n in op.qubits for op in changed)
        return case.edited(changed, spare).distribution

    return predict


def named(*names: str) -> Callable[[Operation], bool]:
    """The test that an operation has one of the names."""
    return lambda op: op.name in names


def with_fields(test: Callable[[Any], Any], /, **fields: Callable[[Any], Any]) -> Prediction:
    """`where`, with new values for some fields."""
    return where(test, lambda op, _: [op.replace(**{k: new(op) for k, new in fields.items()})])


def dropped(test: Callable[[Any], Any]) -> Prediction:
    """`where`, with nothing in their place."""
    return where(test, lambda op, _: [])


def lost(name: str) -> Prediction:
    """Each gate of that name is left out. This is no diagnosis, but it can pass for one."""
    return dropped(named(name))


def _mirrored(*names: str) -> Prediction:
    return where(
        named(*names), lambda op, n: [op.replace(qubits=tuple(n - 1 - q for q in op.qubits))]
    )


def _inverted(*names: str) -> Lookalike:
    return Lookalike(
        "sign or conjugation",
        f"every {'rotation' if len(names) > 2 else ' and '.join(names)} acts as its inverse",
        where(named(*names), lambda op, _: inverse([op])),
    )


def backwards(name: str | None) -> Lookalike:
    """That operation, or else every gate, has its qubits in the reverse order."""
    return Lookalike(
        "wires reversed",
        f"{name or 'every gate'} takes its qubits backwards, so the first and last change places",
        with_fields(
            named(name) if name else lambda op: isinstance(op, Gate),
            qubits=lambda op: op.qubits[::-1],
        ),
    )


def _qubit_by_qubit(op: Measure, spare: int) -> Iterable[Operation]:
    """Each qubit of a Pauli string is read too: a CX onto a spare qubit, which is then reset."""
    yield op
    for q, letter in zip(op.qubits, op.letters, strict=True):
        yield from (Gate("h", (spare,)), Gate("c" + letter.lower(), (spare, q)), Reset((spare,)))


def _never_reweighted(case: Any) -> Array | None:
    """A postselected answer is made certain within each branch, which keeps its own weight."""
    if "postselect" not in case.features or "registers" in case.features:
        return case.distribution
    p, weights = case.unselected.distribution, np.ones(1)
    for op in case.readings:
        joint = p.reshape(len(weights), 2, -1).sum(axis=2)
        if op.postselect is not None:
            joint = joint * np.eye(2)[op.postselect]
        total = joint.sum(axis=1, keepdims=True)
        possible = total > outcomes.NEGLIGIBLE
        weights = (weights[:, None] * joint * possible / np.where(possible, total, 1)).ravel()
    return weights / weights.sum()


def _by_wire(case: Any) -> Array | None:
    if len(case.readings) != len(case.sizes):
        return None
    return outcomes.by_question(case.distribution, [min(op.qubits or [0]) for op in case.readings])


def _coherent_reset(case: Any) -> Array | None:
    """The amplitudes of |1> are added to those of |0>, and the branch is scaled back."""
    tree = case.final([])
    for op in case.operations:
        if not isinstance(op, Reset) or op.condition is not None:
            tree = case.final([op], tree)
            continue
        add = definition.on(np.array([[1, 1], [0, 0]]), op.qubits, case.n_qubits)
        if any(weight(add @ f) < 1e-20 for f in tree.values()):
            return None
        tree = {m: add @ f * (weight(f) / weight(add @ f)) ** 0.5 for m, f in tree.items()}
    kept = case.weights(tree)
    return kept / kept.sum() if kept.any() else None


def _measured_last(case: Any) -> Array | None:
    if any(op.blocks or op.condition is not None for op in case.operations):
        return None
    return case.edited(sorted(case.operations, key=lambda op: bool(op.writes))).distribution


def _first_write_wins(case: Any) -> Array | None:
    """A later measurement into a bit collapses its qubit, and is forgotten."""
    if any(op.blocks or op.expressions() for op in case.operations):
        return None
    dephase = np.array([np.diag([1, 0j]), np.diag([0j, 1])])
    written: set[str] = set()
    operations = []
    for op in case.operations:
        late = op.name == "measure" and op.bit in written
        operations.append(Channel("channel", op.qubits, dephase, np.ones(2)) if late else op)
        written.update(op.writes)
    return case.edited(operations).distribution


def _reversed(x: Any) -> Any:
    if not isinstance(x, Expression):
        return x
    parts = x.bits[::-1] if x.kind == "bits" else map(_reversed, x.operands)
    return Expression(x.kind, *parts)


def _read_backwards(op: Operation, _: int) -> list[Operation]:
    field = "test" if op.blocks else "condition"
    return [op.replace(**{field: _reversed(getattr(op, field))})]


def _is_conditioned(op: Operation) -> bool:
    return op.condition is not None


_PAULI = named("measure_pauli")
_FAULTS: tuple[tuple[str, str, Prediction], ...] = (
    ("laid out by wire", "digits must stand as measured, not by qubit", _by_wire),
    (
        "wires reversed",
        "a measurement reads qubit n - 1 - q where it must read qubit q",
        _mirrored("measure", "measure_pauli"),
    ),
    (
        "wires reversed",
        "a Pauli string is read from the right, but its first letter is qubit 0's",
        _mirrored("measure_pauli"),
    ),
    (
        "wires reversed",
        "the letters of a Pauli string go to their qubits backwards",
        with_fields(_PAULI, letters=lambda op: op.letters[::-1]),
    ),
    (
        "wires reversed",
        "a reset acts on qubit n - 1 - q where it must act on q",
        _mirrored("reset"),
    ),
    *map(backwards, (None, "cx", "cy", "ccx", "unitary")),
    _inverted(*_ROTATIONS),
    *map(_inverted, (*_ROTATIONS, "s", "sdg", "t", "tdg")),
    _inverted("s", "sdg"),
    _inverted("t", "tdg"),
    (
        "sign or conjugation",
        "the sign of a Pauli string is dropped",
        with_fields(_PAULI, sign=lambda _: 1),
    ),
    (
        "sign or conjugation",
        "Y is measured as -Y",
        with_fields(_PAULI, sign=lambda op: op.sign * (-1) ** op.letters.count("Y")),
    ),
    (
        "angles doubled",
        "a rotation must be exp(-i t P / 2), but the half is missing",
        with_fields(named(*WAVES), angles=lambda op: (2 * op.angle,)),
    ),
    (
        "collapses to an eigenvector",
        "a Pauli string is measured qubit by qubit, which destroys coherence within its eigenspace",
        where(_PAULI, _qubit_by_qubit),
    ),
    ("reset ignored", "a reset leaves its qubit as it was", dropped(named("reset"))),
    (
        "coherent reset",
        "a reset adds the amplitudes of |1> to those of |0>, where it must mix the two",
        _coherent_reset,
    ),
    ("measured at the end", "each answer is taken from the final state", _measured_last),
    (
        "condition ignored",
        "a conditioned operation always acts",
        with_fields(_is_conditioned, condition=lambda _: None),
    ),
    (
        "condition inverted",
        "a conditioned operation acts where its condition does not hold",
        with_fields(_is_conditioned, condition=lambda op: op.condition == 0),
    ),
    (
        "condition ignored",
        "an if always runs its first block",
        where(named("if_"), lambda op, _: op.then),
    ),
    (
        "condition inverted",
        "an if runs its first block where its test does not hold",
        with_fields(named("if_"), test=lambda op: op.test == 0),
    ),
    (
        "register reversed",
        "c[0] must be the least significant bit of a register's value, but it is the most",
        where(
            lambda op: (
                op.expressions() and op.name != "assign" and (op.blocks or _is_conditioned(op))
            ),
            _read_backwards,
        ),
    ),
    (
        "writes reordered",
        "a bit must keep the later of two answers, but it keeps the earlier",
        _first_write_wins,
    ),
    (
        "else ignored",
        "the else block never runs",
        with_fields(lambda op: isinstance(op, If), otherwise=lambda _: ()),
    ),
    (
        "assignment ignored",
        "an assignment leaves its bits as they were",
        dropped(named("assign")),
    ),
    ("postselection ignored", "every outcome is kept", lambda case: case.unselected.distribution),
    (
        "postselection not normalised",
        "the outcomes that are kept must be divided by their total probability",
        lambda case: case.distribution * case.success,
    ),
    (
        "conditioning on a later outcome",
        "postselection must reweight the answers that came before it, and does not",
        _never_reweighted,
    ),
)
LOOKALIKES = tuple(Lookalike(*fault) for fault in _FAULTS)
