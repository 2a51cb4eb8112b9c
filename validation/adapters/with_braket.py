"""Amazon Braket's two local simulators. The SDK, which reaches the cloud, is not used."""

import os
import re
from collections import Counter
from functools import partial

os.environ["NUMBA_DISABLE_JIT"] = "1"  # compiling would take longer than all these small cases

from braket.default_simulator import DensityMatrixSimulator, StateVectorSimulator
from braket.default_simulator.openqasm.parser.openqasm_parser import QASM3ParsingError
from braket.ir.openqasm import Program

from noe_ref.conformance import Backend, declare

RENAMED = {"cx": "cnot", "ccx": "ccnot", "sdg": "si", "tdg": "ti", "sx": "v", "p": "phaseshift"}
OPERATIONS = {*RENAMED, "x", "y", "z", "h", "s", "t", "cy", "cz", "swap", "cswap", "rx", "ry", "rz"}
OPERATIONS |= {"measure", "reset", "controlled", "when", "when:measure", "when:reset", "registers"}
OPERATIONS |= {"if_", "for_", "while_"}
SYNTAX = {"gate_definitions", "subroutines", "rare_syntax"}


def translate(text):
    """Braket has its own names for gates, and reports a single register. Also gives its size."""
    declared = re.findall(r"(?m)^bit(?:\[(\d+)\])? (\w+);$", text)
    bits = [f"{name}[{k}]" if n else name for n, name in declared for k in range(int(n or 1))]
    words = RENAMED | {name: f"all[{k}]" for k, name in enumerate(bits)}
    text = re.sub(r"(?m)^((OPENQASM|include|@).*|bit\S* \w+;)\n", "", text)
    text = re.sub(r"\w+(\[\d+\])?", lambda word: words.get(word[0], word[0]), text)
    if not bits or any(re.search(rf"\b{name}\b", text) for _, name in declared):
        raise NotImplementedError("a use of a whole register, when all bits must be in one")
    text = re.sub(r"!(all\[\d+\])", r"\1 == 0", text)  # it has no ! for a measured bit
    return f'OPENQASM 3.0;\nbit[{len(bits)}] all = "{"0" * len(bits)}";\n{text}', len(bits)


def run(text, simulator, shots, shown=None):
    """Its shots come branch by branch, with only the measured bits."""
    text, size = translate(text)
    rows = simulator().run_openqasm(Program(source=text), shots).measurements
    measured = sorted({int(k) for k in re.findall(r"all\[(\d+)\] = measure", text)})
    if len(rows[0]) != len(measured):
        raise NotImplementedError("a measurement that no shot reached")
    found = (dict(zip(measured, row, strict=True)) for row in rows)
    return Counter("".join(x.get(k, "0") for k in range(shown or size)) for x in found)


def counts(circuit, simulator, shots, seed):
    """Braket takes no seed."""
    return run(circuit.qasm(version=3), simulator, shots, len(circuit.bits))


def sampled(simulator):
    return Backend(
        partial(counts, simulator=simulator), "circuits", shots=300, operations=OPERATIONS
    )


state_vector = sampled(StateVectorSimulator)
density_matrix = sampled(DensityMatrixSimulator)


@declare("qasm3", shots=100, operations=OPERATIONS - {"reset", "when:reset", "while_"} | SYNTAX)
def qasm3(text, shots):
    """Its reader of the language. Resets and `while` are left out, as their faults hide others."""
    try:
        return run(text, StateVectorSimulator, shots)
    except (QASM3ParsingError, AttributeError, NameError, TypeError, ValueError) as error:
        raise NotImplementedError("not in the part of OpenQASM 3 that Braket reads") from error
