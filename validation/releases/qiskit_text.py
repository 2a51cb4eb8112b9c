"""Reading and writing OpenQASM in any release of Qiskit."""

NOTES = "https://github.com/Qiskit/documentation/blob/main/docs/api/qiskit/release-notes/{}.mdx"
ISSUE = "https://github.com/Qiskit/qiskit/issues/{}"
PULL = "https://github.com/Qiskit/qiskit/pull/{}"
IMPORTER = "qiskit-qasm3-import==0.6.0"


def releases(faulty, fixed, *more):
    """The requirements for two releases of Qiskit."""
    old = "qiskit-terra=={} numpy<2 scipy<1.14"
    forms = ((old if x.startswith("0.") else "qiskit=={}").format(x) for x in (faulty, fixed))
    return [" ".join([form, *more]) for form in forms]


def load(text):
    """The circuit of a program in either version."""
    from qiskit import QuantumCircuit, qasm3

    return QuantumCircuit.from_qasm_str(text) if "OPENQASM 2" in text else qasm3.loads(text)


def dump(circuit, like):
    """The circuit's program, in the version of the text `like`."""
    from qiskit import qasm3

    if "OPENQASM 2" not in like:
        return qasm3.dumps(circuit)
    if hasattr(circuit, "qasm"):
        return circuit.qasm()
    from qiskit import qasm2

    return qasm2.dumps(circuit)


def lower(circuit, basis=("u", "cx")):
    """The circuit in these gates, with no optimisation."""
    from qiskit import transpile

    return transpile(circuit, basis_gates=list(basis), optimization_level=0, seed_transpiler=0)


def through(text, *passes, lowered=False):
    """The program after the passes. Lower it if they make what OpenQASM cannot express."""
    from qiskit.transpiler import PassManager

    circuit = PassManager(list(passes)).run(load(text))
    return dump(lower(circuit) if lowered else circuit, text)
