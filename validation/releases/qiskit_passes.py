"""Parts of Qiskit, each as a function from a program to a program."""

from validation.releases.qiskit_text import dump, load, lower, through


def alone(name, lowered=False, **options):
    """The function that runs one pass."""

    def run(text):
        from qiskit.transpiler import passes

        return through(text, getattr(passes, name)(**options), lowered=lowered)

    return run


def round_trip(text):
    """Import and export."""
    return dump(load(text), text)


def translation(text):
    """Import, and the preset pipeline at level 0."""
    return dump(lower(load(text)), text)


def copied(text):
    """Import, a deep copy such as goes to another process, and export."""
    import copy

    return dump(copy.deepcopy(load(text)), text)


def templates(text):
    """TemplateOptimization with the library's Clifford templates."""
    from qiskit.circuit.library import templates as library
    from qiskit.quantum_info import Operator
    from qiskit.transpiler.passes import TemplateOptimization

    every = [getattr(library, x)() for x in dir(library) if x.startswith("clifford_")]
    exact = [x for x in every if Operator(x) == Operator.from_label("I" * x.num_qubits)]
    return through(text, TemplateOptimization(exact))


def inverse_cancellation(text):
    """InverseCancellation of the library's self-inverse gates and inverse pairs."""
    from qiskit.circuit import library as g
    from qiskit.transpiler.passes import InverseCancellation

    fixed = [g.HGate, g.XGate, g.YGate, g.ZGate, g.CXGate, g.CYGate, g.CZGate, g.SwapGate]
    turns = [g.PhaseGate, g.U1Gate, g.CPhaseGate, g.CU1Gate, g.RXGate, g.RYGate, g.RZGate]
    pairs = [(x(), x().inverse()) for x in (g.SGate, g.TGate, g.SXGate)]
    gates = [x() for x in fixed] + [x(0) for x in turns] + pairs
    return through(text, InverseCancellation(gates))


def resynthesis(width, basis=("u", "cx")):
    """The function that turns blocks up to this wide into matrices, and synthesises those."""

    def run(text):
        from qiskit.transpiler import Target, passes

        class Collect(passes.CollectMultiQBlocks):
            def run(self, dag):
                super().run(dag)  # some releases cannot consolidate a block on one qubit
                blocks = self.property_set["block_list"]
                self.property_set["block_list"] = [
                    block for block in blocks if any(len(x.qargs) > 1 for x in block)
                ]

        collect = Collect(width) if width > 2 else passes.Collect2qBlocks()
        merge = passes.ConsolidateBlocks(force_consolidate=True)
        target = Target.from_configuration([*basis, "measure", "reset"], load(text).num_qubits)
        synthesis = passes.UnitarySynthesis(list(basis), target=target if width > 2 else None)
        return through(text, collect, merge, synthesis)

    return run


def elision(text):
    """ElidePermutations, once each block of swaps has become a permutation gate."""
    from functools import partial

    from qiskit.circuit.library import LinearFunction, PermutationGate
    from qiskit.transpiler.passes import ElidePermutations
    from qiskit.transpiler.passes.optimization import collect_and_collapse as blocks

    def is_swap(node):
        return node.name == "swap" and getattr(node.op, "condition", None) is None

    def permutation(block):
        return PermutationGate(LinearFunction(block).permutation_pattern())

    options = {"filter_function": is_swap, "split_blocks": True, "min_block_size": 2}
    collect = partial(blocks.collect_using_filter_function, **options)
    collapse = partial(blocks.collapse_to_operation, collapse_function=permutation)
    return through(text, blocks.CollectAndCollapse(collect, collapse), ElidePermutations())


def annotated(text):
    """OptimizeAnnotated, once each control of a gate has become a layer of annotation."""
    from qiskit.circuit import AnnotatedOperation, ControlledGate, ControlModifier
    from qiskit.transpiler.passes import OptimizeAnnotated

    circuit = load(text)
    for index, step in enumerate(circuit.data):
        gate = step.operation
        if isinstance(gate, ControlledGate) and gate.params == gate.base_gate.params:
            states = [gate.ctrl_state >> k & 1 for k in reversed(range(gate.num_ctrl_qubits))]
            gate = gate.base_gate
            for state in states:
                gate = AnnotatedOperation(gate, ControlModifier(1, state))
            circuit.data[index] = step.replace(operation=gate)
    return dump(lower(OptimizeAnnotated()(circuit)), text)


def clifford_t(text):
    """OptimizeCliffordT for a basis without sx, on programs that translate to it exactly."""
    from qiskit.circuit.equivalence_library import SessionEquivalenceLibrary as library
    from qiskit.transpiler import TranspilerError, passes

    basis = ["cx", "h", "s", "sdg", "t", "tdg", "x", "y", "z"]
    unroll = passes.HighLevelSynthesis(basis_gates=basis, equivalence_library=library)
    translate = passes.BasisTranslator(library, [*basis, "if_else"])
    try:
        return through(text, unroll, translate, passes.OptimizeCliffordT(basis_gates=basis))
    except TranspilerError as error:
        raise NotImplementedError("not Clifford+T") from error


def litinski(text):
    """LitinskiTransformation twice, so that it also meets Pauli rotations and measurements."""
    from qiskit.transpiler.passes import LitinskiTransformation

    circuit = lower(load(text), ("cx", "h", "s", "sdg", "x", "y", "z", "rz"))
    if {"reset", "if_else", "barrier"} & set(circuit.count_ops()):
        raise NotImplementedError("only gates and measurements")
    transform = LitinskiTransformation()
    return dump(lower(transform(transform(circuit))), text)
