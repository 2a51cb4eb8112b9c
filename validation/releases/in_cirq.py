"""Faults of Cirq. It writes few conditions as OpenQASM, so its simulator runs the results."""

from collections import Counter

from validation.releases import Fault
from validation.releases.texts import bit_registers, qasm2

CIRQ = "https://github.com/quantumlib/Cirq"


def counts(text, transformer=None):
    """A bit is the last record of its key. Those that conditions read start as zeros."""
    import cirq
    from cirq.contrib.qasm_import import circuit_from_qasm

    circuit = circuit_from_qasm(text)
    if transformer:
        circuit = getattr(cirq.transformers, transformer)(circuit)
    read = sorted({str(key) for op in circuit.all_operations() for key in cirq.control_keys(op)})
    zeros = [cirq.Moment(cirq.measure(cirq.NamedQubit("zero"), key=key)) for key in read]
    circuit = cirq.Circuit([*zeros, *circuit.moments])
    if not circuit.has_measurements():
        raise NotImplementedError("Cirq samples only circuits that measure")
    shots = 1000 if circuit.are_all_measurements_terminal() else 200
    records = cirq.Simulator(seed=0).run(circuit, repetitions=shots).records
    keys = [f"{name}_{i}" for name, size in bit_registers(text).items() for i in range(size)]
    columns = [records[key][:, -1, 0] if key in records else [0] * shots for key in keys]
    return Counter("".join(str(int(bit)) for bit in row) for row in zip(*columns, strict=True))


def after(transformer):
    return lambda text: counts(text, transformer)


def fault(name, what, source, versions, function, witness, **options):
    both = [f"cirq-core=={x} ply" for x in versions.split()]
    return Fault(
        f"cirq-{name}", what, CIRQ + source, *both, function, witness, compiles=False, **options
    )


FAULTS = [
    fault(
        "insertion-sort",
        "Sorting exchanges two measurements into the same bit.",
        "/issues/7619",
        "1.6.1 1.7.0",
        after("insertion_sort_transformer"),
        qasm2(2, "x q[1]; measure q[1] -> c[0]; measure q[0] -> c[0];", measure=False),
        trigger=r"-> (\S+);.*-> \1;",
    ),
    fault(
        "eject-into-measurement",
        "An X that is folded into a measurement no longer flips the qubit.",
        "",
        "1.6.1 1.7.0",
        after("eject_phased_paulis"),
        qasm2(2, "x q[0]; measure q[0] -> c[0]; measure q[0] -> c[1];", measure=False),
    ),
]
