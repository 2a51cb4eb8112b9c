"""Parts of PennyLane, each as a function from a program to a program."""

from validation.releases.pennylane_text import applied, compiler


def alone(name, **options):
    """The function that runs one transform."""
    return compiler(lambda qml, tape: applied(getattr(qml.transforms, name), tape, **options))


def with_operators(tape, ops):
    return type(tape)(list(ops), tape.measurements)


@compiler
def decomposition(qml, tape):
    """Nothing but the decompositions that writing needs."""
    return tape


def resynthesis(width):
    """The function that makes matrices of runs of gates up to this wide, for unitary_to_rot."""

    def transform(qml, tape):
        blocks = []
        for op in tape.operations:
            fits = op.name != "Barrier" and blocks and blocks[-1][-1].name != "Barrier"
            if fits and len({w for x in [*blocks[-1], op] for w in x.wires}) <= width:
                blocks[-1].append(op)
            else:
                blocks.append([op])
        ops = []
        for block in map(qml.tape.QuantumScript, blocks):
            if len(block.wires) > width or block[0].name == "Barrier":
                ops += block.operations
            else:
                matrix = qml.matrix(block, wire_order=block.wires).astype(complex)
                ops.append(qml.QubitUnitary(matrix, wires=block.wires))
        return applied(qml.transforms.unitary_to_rot, with_operators(tape, ops))

    return compiler(transform)


@compiler
def xyx_synthesis(qml, tape):
    """Each one-qubit gate, as its matrix, synthesised in rotations about X, Y and X."""

    def parts(op):
        if len(op.wires) != 1 or op.name == "Barrier":
            return [op]
        matrix = qml.matrix(op).astype(complex)
        if hasattr(qml.transforms, "xyx_decomposition"):
            return qml.transforms.xyx_decomposition(matrix, op.wires[0])
        return qml.transforms.one_qubit_decomposition(matrix, op.wires[0], "XYX")

    return with_operators(tape, (x for op in tape.operations for x in parts(op)))
