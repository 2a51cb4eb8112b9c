"""Programs as PennyLane's operators and back. Its own reader is recent, so Qiskit reads here."""

import functools
import operator
import zlib

from validation.releases.qiskit_text import IMPORTER, dump, load

CHANGES = "https://github.com/PennyLaneAI/pennylane/blob/master/doc/releases/changelog-{}.md"
PULL = "https://github.com/PennyLaneAI/pennylane/pull/{}"
NAMES = {x.lower(): x for x in ["S", "T", "SX", "RX", "RY", "RZ", "U1", "U2", "U3", "SWAP", "CY"]}
NAMES |= {x.lower(): x for x in ["CZ", "CRX", "CRY", "CRZ", "CSWAP"]}
NAMES |= {"x": "PauliX", "y": "PauliY", "z": "PauliZ", "h": "Hadamard", "id": "Identity"}
NAMES |= {"u": "U3", "p": "PhaseShift", "cx": "CNOT", "ccx": "Toffoli", "rxx": "IsingXX"}
NAMES |= {"rzz": "IsingZZ", "cu1": "ControlledPhaseShift", "cp": "ControlledPhaseShift"}
ADJOINTS = {"sdg": "S", "tdg": "T", "sxdg": "SX"}


def release(version, *more):
    """The requirements for a release, with libraries of its time."""
    minor = int(version.split(".")[1])
    needs = [f"pennylane=={version}", f"pennylane-lightning<0.{max(minor, 28) + 1}"]
    if minor < 43:
        needs += ["numpy<1.24" if minor < 33 else "numpy<2", "scipy<1.12", "autograd<1.7"]
        needs += ["autoray==0.6.12", "setuptools<80"]
    if version == "0.43.0":
        needs.append("gast")
    return " ".join([*needs, "qiskit==1.4.6", IMPORTER, *more])


def releases(versions, *more):
    return [release(x, *more) for x in versions.split()]


def operators(gate, wires, controls=(), values=()):
    """A gate of Qiskit's, under these controls, as a list of operators."""
    import pennylane as qml
    from qiskit.circuit import ControlledGate, Gate

    def controlled(op, controls=controls, values=values):
        return qml.ctrl(op, list(controls), control_values=list(values)) if controls else op

    if gate.name == "barrier":
        return [qml.Barrier(wires=wires)]
    if not isinstance(gate, Gate):
        raise NotImplementedError(gate.name)
    standard = gate.base_class.__module__.startswith("qiskit.circuit.library")
    if standard and gate.name in NAMES:
        return [controlled(getattr(qml, NAMES[gate.name])(*map(float, gate.params), wires=wires))]
    if standard and gate.name in ADJOINTS:
        return [controlled(qml.adjoint(getattr(qml, ADJOINTS[gate.name])(wires=wires)))]
    if standard and gate.name == "unitary":
        return [controlled(qml.QubitUnitary(gate.to_matrix(), wires=wires[::-1]))]
    if isinstance(gate, ControlledGate) and len(gate.params) == len(gate.base_gate.params) != 4:
        n = gate.num_ctrl_qubits
        states = [gate.ctrl_state >> k & 1 for k in range(n)]
        return operators(gate.base_gate, wires[n:], [*controls, *wires[:n]], [*values, *states])
    body, found = gate.definition, []
    if body is None:
        raise NotImplementedError(gate.name)
    for step in body.data:
        inner = [wires[body.find_bit(x).index] for x in step.qubits]
        found += operators(step.operation, inner, controls, values)
    if controls and body.global_phase:
        flips = [] if values[-1] else [qml.PauliX(controls[-1])]
        phase = qml.PhaseShift(float(body.global_phase), wires=controls[-1])
        found += [*flips, controlled(phase, controls[:-1], values[:-1]), *flips]
    return found


def steps_of(circuit, qubits=None, bits=None, tests=()):
    """(operation, wires, bits, tests), where a test is (bits, value, whether they are equal)."""
    qubits = dict(zip(circuit.qubits, qubits or range(circuit.num_qubits), strict=True))
    bits = dict(zip(circuit.clbits, bits or range(circuit.num_clbits), strict=True))
    for step in circuit.data:
        gate, on, into = step.operation, [qubits[x] for x in step.qubits], step.clbits
        into, condition = [bits[x] for x in into], getattr(gate, "condition", None)
        if condition is None:
            yield gate, on, into, tests
            continue
        if not isinstance(condition, tuple) or gate.name == "while_loop":
            raise NotImplementedError("only tests of equality")
        read, value = condition
        read = [bits[x] for x in (read if hasattr(read, "size") else [read])]
        if gate.name != "if_else":
            yield gate, on, into, (*tests, (read, int(value), True))
        for block, equal in zip(getattr(gate, "blocks", ()), (True, False), strict=False):
            yield from steps_of(block, on, into, (*tests, (read, int(value), equal)))


def apart(circuit):
    """The steps before the final measurements, and {bit: wire} for those."""
    steps, final, busy, used = [], {}, set(), set()
    for step in reversed(list(steps_of(circuit))):
        gate, wires, bits, tests = step
        if gate.name == "measure" and not (tests or wires[0] in busy or bits[0] in used):
            final[bits[0]] = wires[0]
        elif gate.name != "barrier" or busy.intersection(wires):
            steps.append(step)
            busy.update(wires)
        used.update(bits, *(read for read, _, _ in tests))
    return steps[::-1], final


def unitary_part(text):
    """The circuit, the operators of its gates, and {bit: wire} for its final measurements."""
    circuit = load(text)
    steps, final = apart(circuit)
    if any(tests for *_, tests in steps):
        raise NotImplementedError("only gates and final measurements")
    return circuit, [op for gate, wires, *_ in steps for op in operators(gate, wires)], final


def write(op, circuit):
    """Add an operator to a circuit of Qiskit's, decomposed as far as OpenQASM needs."""
    import pennylane as qml
    from qiskit.circuit.library import get_standard_gate_name_mapping

    names = {v: k for k, v in NAMES.items()} | {f"Adjoint({v})": k for k, v in ADJOINTS.items()}
    if op.name in names and op.name != "Identity":
        gate = get_standard_gate_name_mapping()[names[op.name]].base_class
        circuit.append(gate(*(float(x.real) for x in op.parameters)), list(op.wires))
    elif op.name not in ("GlobalPhase", "Barrier", "Identity"):
        try:
            parts = op.decomposition()
        except qml.operation.DecompositionUndefinedError as error:
            raise NotImplementedError(f"no way to write {op.name}") from error
        for part in parts:
            write(part, circuit)


def compiler(transform):
    """The function that runs `transform(qml, tape)`, which gives a tape."""

    def run(text):
        import pennylane as qml

        circuit, ops, final = unitary_part(text)
        wires = sorted(set(final.values()))
        tape = qml.tape.QuantumScript(ops, [qml.probs(wires=wires)] if wires else [])
        tape, output = transform(qml, tape), circuit.copy_empty_like()
        for op in tape.operations:
            write(op, output)
        moved = dict(zip(wires, tape.measurements[0].wires if wires else [], strict=True))
        for bit, wire in sorted(final.items()):
            output.measure(moved[wire], bit)
        return dump(output, text)

    return run


def applied(transform, tape, *args, **options):
    """A transform's tape, in the releases before 0.33 too."""
    if hasattr(transform, "tape_fn"):
        return transform.tape_fn(tape, *args, **options)
    (tape,), _ = transform(tape, *args, **options)
    return tape


def holds(tests, values):
    """A truth value if the tests read no measured bit, and else a MeasurementValue."""
    parts = []
    for bits, number, equal in tests:
        value = sum(values[bit] * 2**k for k, bit in enumerate(bits) if bit in values)
        parts.append(value == number if equal else value != number)
    if any(x is False for x in parts):
        return False
    parts = [x for x in parts if x is not True]
    return functools.reduce(operator.and_, parts) if parts else True


def queue(steps):
    """Apply the steps inside a quantum function, and give {bit: MeasurementValue}."""
    import pennylane as qml

    values = {}
    for gate, wires, bits, tests in steps:
        if gate.name in ("measure", "reset"):
            if tests:
                raise NotImplementedError("PennyLane cannot measure on a condition")
            value = qml.measure(wires[0], **({} if bits else {"reset": True}))
            values |= dict.fromkeys(bits, value)
            continue
        with qml.QueuingManager.stop_recording():
            ops = operators(gate, wires)
        condition = holds(tests, values)
        for op in ops:
            if condition is True:
                qml.apply(op)
            elif condition is not False:
                qml.cond(condition, functools.partial(qml.apply, op))()
    return values


def simulator(device, shots=None, most=16, **options):
    """The function that runs a device: counts if there are shots, and else probabilities."""

    def run(text):
        import pennylane as qml

        circuit = load(text)
        steps, final = apart(circuit)
        if any(bit not in final for _, _, bits, _ in steps for bit in bits):
            steps, final = list(steps_of(circuit)), {}
        early = [bits for gate, _, bits, _ in steps if gate.name in ("measure", "reset")]
        where = final or {bit: bit for bits in early for bit in bits}
        order = sorted(set(where.values()))
        spare = 0 if options.get("mcm_method", "deferred") != "deferred" else len(early)
        if not order or circuit.num_qubits + spare > most:
            raise NotImplementedError("nothing is measured, or too much")

        def function():
            values, measure = queue(steps), qml.counts if shots else qml.probs
            return measure(wires=order) if final else measure(op=[values[x] for x in order])

        seed = zlib.crc32(text.encode())
        backend = qml.device(device, wires=circuit.num_qubits + spare, shots=shots, seed=seed)
        result = qml.QNode(function, backend, diff_method=None, **options)()
        if not shots:
            result = {f"{k:0{len(order)}b}": x for k, x in enumerate(result.flat) if x > 1e-14}
        places = [order.index(where[x]) if x in where else None for x in range(circuit.num_clbits)]
        found = {}
        for key, weight in result.items():
            key = key if isinstance(key, str) else str(int(key))
            bits = "".join("0" if x is None else key[x] for x in places)
            found[bits] = found.get(bits, 0) + (int if shots else float)(weight)
        return found

    return run
