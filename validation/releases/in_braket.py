"""Faults of Amazon Braket's local simulators."""

import re
from collections import Counter
from unittest import mock

from validation.releases import fault_of
from validation.releases.texts import bit_registers, qasm3

NOTES = "https://github.com/amazon-braket/amazon-braket-default-simulator-python"
STANDARD = """
gate id a { i a; }
gate sdg a { si a; }
gate tdg a { ti a; }
gate sx a { v a; }
gate p(t0) a { phaseshift(t0) a; }
gate phase(t0) a { phaseshift(t0) a; }
gate u1(t0) a { phaseshift(t0) a; }
gate u2(t0, t1) a { gphase(-(t0 + t1) / 2); U(pi / 2, t0, t1) a; }
gate u3(t0, t1, t2) a { gphase(-(t1 + t2) / 2); U(t0, t1, t2) a; }
gate cx a, b { cnot a, b; }
gate CX a, b { cnot a, b; }
gate cp(t0) a, b { cphaseshift(t0) a, b; }
gate cphase(t0) a, b { cphaseshift(t0) a, b; }
gate ch a, b { ctrl @ h a, b; }
gate crx(t0) a, b { ctrl @ rx(t0) a, b; }
gate cry(t0) a, b { ctrl @ ry(t0) a, b; }
gate crz(t0) a, b { ctrl @ rz(t0) a, b; }
gate cu(t0, t1, t2, t3) a, b { phaseshift(t3) a; ctrl @ U(t0, t1, t2) a, b; }
gate ccx a, b, d { ccnot a, b, d; }
"""


def measured_bits(text):
    """The size of the one register that Braket reports, and the indices measured into."""
    registers = bit_registers(text)
    if len(registers) != 1 or "measure" not in text:
        raise NotImplementedError("Braket reports the measurements into one register")
    ((name, size),) = registers.items()
    targets = re.findall(rf"\b{name}\s*(\[[^=;]*\])?\s*=\s*measure", text)
    targets += re.findall(rf"->\s*{name}\s*(\[.*?\])?\s*;", text)
    if all(x[1:-1].isdigit() for x in targets):
        return size, sorted({int(x[1:-1]) for x in targets})
    return size, range(size)


def counts(simulator, text):
    """Braket has no stdgates.inc, so the gates that it lacks are defined by its own."""
    import numpy as np
    from braket.ir.openqasm import Program

    size, indices = measured_bits(text)
    used = [
        x for x in STANDARD.split("\n")[1:-1] if re.search(rf"\b{re.split('[ (]', x)[1]}\b", text)
    ]
    program = Program(source=text.replace('include "stdgates.inc";', "\n".join(used)))
    np.random.seed(0)  # noqa: NPY002 (old releases draw from the global state)
    with mock.patch("numpy.random.default_rng", return_value=np.random.default_rng(0)):
        shots = simulator.run(program, shots=1000).measurements
    if len(shots[0]) != len(indices):
        raise NotImplementedError("the columns cannot be matched to bits")
    rows = (dict(zip(indices, shot, strict=True)) for shot in shots)
    return Counter("".join(str(row.get(i, 0)) for i in range(size)) for row in rows)


def state_vector(text):
    from braket.default_simulator import StateVectorSimulator

    return counts(StateVectorSimulator(), text)


fault = fault_of("braket", "amazon-braket-default-simulator=={}", NOTES, compiles=False)
FAULTS = [
    fault(
        "integer-division",
        "The quotient of two integers keeps its fraction.",
        "1.23.1 1.23.2",
        state_vector,
        qasm3(1, "int[8] k = 3; rx(k / 2) q[0];"),
        trigger="/",
    ),
    fault(
        "signed-cast",
        "A cast to a signed integer does not follow two's complement.",
        "1.23.2 1.23.3",
        state_vector,
        qasm3(1, "int[4] k = 9; rx(k) q[0];"),
        trigger=r"\bint\[",
    ),
    fault(
        "idle-measured-qubit",
        "Results land in the wrong columns if a measured qubit has no gates.",
        "1.24.1 1.25.0",
        state_vector,
        qasm3(3, "x q[1];"),
    ),
    fault(
        "target-order",
        "Results come in the order of the measurements, whatever bits they go to.",
        "1.31.4 1.31.6",
        state_vector,
        qasm3(2, "x q[0]; id q[1]; c[1] = measure q[0]; c[0] = measure q[1];", measure=False),
    ),
    fault(
        "loop-range-per-path",
        "All histories of measurements share the loop range of the first.",
        "1.38.1 1.39.0",
        state_vector,
        qasm3(
            2,
            "h q[0]; c[0] = measure q[0]; int k = 1; if (c[0]) { k = 2; "
            "} for int i in [1:k] { x q[1]; } c[1] = measure q[1];",
            measure=False,
        ),
        trigger=r"\bfor \S+ \w+ in \[[^]]*[a-z]",
    ),
    fault(
        "declaration-per-path",
        "A variable declared from a measured bit is right in only one history.",
        "1.38.1 1.39.0",
        state_vector,
        qasm3(
            2,
            "h q[0]; c[0] = measure q[0]; if (c[0]) { z q[1]; } int k = c[0]; "
            "if (k == 1) { x q[1]; } c[1] = measure q[1];",
            measure=False,
        ),
        trigger=r"\b(u?int|bool)\S* \w+ = [^;]*\b[a-z]\[",
    ),
    fault(
        "bit-measured-twice",
        "A bit that is measured into twice is reported from the wrong qubit.",
        "1.39.3 1.39.4",
        state_vector,
        qasm3(
            2,
            "x q[0]; c[0] = measure q[0]; c[0] = measure q[1]; c[1] = measure q[0];",
            measure=False,
        ),
    ),
    fault(
        "early-outcome",
        "The bit of an early measurement shows the qubit's final value.",
        "1.39.5 1.39.6",
        state_vector,
        qasm3(2, "h q[0]; c[0] = measure q[0]; x q[0]; c[1] = measure q[0];", measure=False),
    ),
    fault(
        "assigned-after-measurement",
        "A postponed measurement overwrites a later assignment to its bit.",
        "1.41.0 1.41.1",
        state_vector,
        qasm3(
            2,
            "x q[0]; c[0] = measure q[0]; c[0] = 0; if (c[0]) { x q[1]; "
            "} c[1] = measure q[1]; reset q[0]; c[0] = measure q[0];",
            measure=False,
        ),
    ),
]
