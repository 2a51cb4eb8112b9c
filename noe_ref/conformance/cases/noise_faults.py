"""The known faults of noise and of readout error, as in `circuit_faults`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from noe_ref.circuits import noise
from noe_ref.circuits.operations import Channel, Measure, Operation, walk
from noe_ref.conformance.cases.base import Lookalike, Prediction
from noe_ref.conformance.cases.circuit_faults import backwards, dropped, named, where, with_fields
from noe_ref.core.autodiff import Array


def _is_noise(op: Operation) -> bool:
    return isinstance(op, Channel)


def _is_misread(op: Operation) -> bool:
    return op.name == "measure" and getattr(op, "error", None) is not None


_never_misread = with_fields(_is_misread, error=lambda _: None)


def _noise_first(case: Any) -> Array:
    operations = list(case.operations)
    for k in range(1, len(operations)):
        early = operations[k].condition is None and isinstance(operations[k - 1], Measure)
        if isinstance(operations[k], Channel) and early:
            operations[k - 1 : k + 1] = operations[k], operations[k - 1]
    return case.edited(operations).distribution


def _flipped_for_misread(op: Measure, _: int) -> list[Operation]:
    up, down = np.sqrt(op.error or (0, 0))
    kraus = [
        np.diag(np.sqrt(1 - np.array([up, down]) ** 2)),
        [[0, 0], [up, 0]],
        [[0, down], [0, 0]],
    ]
    return [
        Channel("channel", op.qubits, np.array(kraus, complex), np.ones(3)),
        op.replace(error=None),
    ]


def _misread_last(case: Any) -> Array | None:
    """The circuit runs without readout error, which is then applied to its bits."""
    errors = {op.bit: op.error or (0, 0) for op in case.readings}
    if len(errors) < len(case.readings) or case.features & {"postselect", "assign", "when:measure"}:
        return None
    is_in_a_block = any(x.writes for op in case.operations if op.blocks for x in walk([op]))
    if is_in_a_block or (p := _never_misread(case)) is None:
        return None
    confusion = np.ones((1, 1))
    for up, down in (errors.get(name, (0, 0)) for name in case.circuit.bits):
        confusion = np.kron(confusion, [[1 - up, down], [up, 1 - down]])
    return confusion @ p


def _in_place_of(op: Channel, operators: Array, chances: list[float]) -> list[Operation]:
    return [op.replace(name="channel", rates=(), operators=operators, weights=np.array(chances))]


def _as_pauli_error(op: Channel, _: int) -> list[Operation]:
    (p,), others = op.rates, len(op.operators) - 1
    return _in_place_of(op, op.operators, [1 - p, *[p / others] * others])


def _as_phase_flip(chance: Callable[[float], float]) -> Prediction:
    def change(op: Channel, _: int) -> list[Operation]:
        flip = noise.named("phase_flip", (chance(op.rates[0]),), op.qubits)
        return [flip.replace(condition=op.condition)]

    return where(named("phase_damp"), change)


def _on_each_qubit(op: Channel, _: int) -> list[Operation]:
    return [noise.named(op.name, op.rates, (q,)).replace(condition=op.condition) for q in op.qubits]


def _as_reset(op: Channel, _: int) -> list[Operation]:
    operators, (rate,) = np.array([np.eye(2), *np.eye(4).reshape(4, 2, 2)[:2]], complex), op.rates
    return _in_place_of(op, operators, [1 - rate, rate, rate])


_FAULTS: tuple[tuple[str, str, Prediction], ...] = (
    ("noise ignored", "noise leaves the state as it was", dropped(_is_noise)),
    (
        "noise on a skipped gate",
        "noise acts even where its condition does not hold",
        with_fields(_is_noise, condition=lambda _: None),
    ),
    (
        "noise before the measurement",
        "noise that follows a measurement acts before it",
        _noise_first,
    ),
    ("readout error ignored", "no answer is ever misread", _never_misread),
    (
        "readout error applied to the qubit",
        "a misreading must change the bit alone, but it flips the qubit too",
        where(_is_misread, _flipped_for_misread),
    ),
    (
        "readout rates",
        "the first rate must be that of misreading 0, but it is that of misreading 1",
        with_fields(_is_misread, error=lambda op: op.error[::-1]),
    ),
    (
        "readout rates",
        "0 and 1 must each have their own rate, but both have the mean",
        with_fields(_is_misread, error=lambda op: (sum(op.error) / 2,) * 2),
    ),
    (
        "readout error applied at the end",
        "a condition must read the bit as it was recorded, but it reads the true answer",
        _misread_last,
    ),
    (
        "noise convention",
        "the p of depolarize must be the chance of the maximally mixed state, as in Qiskit, but "
        "it is the chance of a Pauli error, as in Cirq; on one qubit, pass 3p/4",
        where(named("depolarize"), _as_pauli_error),
    ),
    (
        "noise convention",
        "depolarize must act on its qubits together, but it acts on each alone",
        where(named("depolarize"), _on_each_qubit),
    ),
    *(
        (
            "noise convention",
            f"phase_damp must shrink coherence by √(1 - γ), but it shrinks it by {factor}",
            _as_phase_flip(chance),
        )
        for factor, chance in (("1 - γ", lambda x: x / 2), ("1 - 2γ", lambda x: x))
    ),
    (
        "noise convention",
        "amplitude_damp must shrink coherence by √(1 - γ), but it is a reset with chance γ",
        where(named("amplitude_damp"), _as_reset),
    ),
    backwards("channel"),
    (
        "qubits sorted",
        "a channel must take its qubits in the order given, but it takes the lowest first",
        with_fields(named("channel"), qubits=lambda op: tuple(sorted(op.qubits))),
    ),
    (
        "sign or conjugation",
        "each Kraus operator of a channel acts as its complex conjugate",
        with_fields(named("channel"), operators=lambda op: op.operators.conj()),
    ),
)
LOOKALIKES = tuple(Lookalike(*fault) for fault in _FAULTS)
