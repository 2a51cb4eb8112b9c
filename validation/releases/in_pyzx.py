"""Faults of PyZX."""

from validation.releases import fault_of
from validation.releases.texts import on_gates, qasm2

NOTES = "https://github.com/zxcalc/pyzx/blob/master/CHANGELOG.md"


def compiled(text, function):
    from pyzx import Circuit

    return on_gates(text, lambda gates: function(Circuit.from_qasm(gates)).to_qasm())


def round_trip(text):
    return compiled(text, lambda circuit: circuit)


def basic_gates(text):
    return compiled(text, lambda circuit: circuit.to_basic_gates())


def double_adjoint(text):
    return compiled(text, lambda circuit: circuit.adjoint().to_basic_gates().adjoint())


def basic_optimization(text, **options):
    import pyzx

    return compiled(text, lambda x: pyzx.basic_optimization(x.to_basic_gates(), **options))


def optimization_without_swaps(text):
    return basic_optimization(text, do_swaps=False)


def through_graph(text, simplify, extract):
    def function(circuit):
        graph = circuit.to_graph()
        simplify(graph)
        return extract(graph).to_basic_gates()

    return compiled(text, function)


def graph_like(text):
    import pyzx

    return through_graph(text, pyzx.simplify.to_graph_like, pyzx.extract_circuit)


fault = fault_of("pyzx", "pyzx=={}", NOTES)
FAULTS = [
    fault(
        "ry-sign",
        "A rotation about Y is decomposed with the opposite angle.",
        "0.7.3 0.8.0",
        basic_gates,
        qasm2(1, "ry(0.5*pi) q[0]; h q[0];"),
        trigger=r"\bry\(",
    ),
    fault(
        "rzz-as-rz",
        "The reader takes rzz for a rotation of one qubit.",
        "0.7.3 0.8.0",
        round_trip,
        qasm2(2, "h q; rzz(0.3*pi) q[0],q[1]; h q;"),
        trigger="rzz",
    ),
    fault(
        "graph-like",
        "Making a diagram graph-like changes what it computes at its boundary.",
        "0.8.0 0.9.0",
        graph_like,
        qasm2(3, "h q[1]; h q[0]; h q[0];"),
    ),
    fault(
        "product-in-angle",
        "The digits of the factors of an angle are run together.",
        "0.10.4 0.10.5",
        round_trip,
        qasm2(1, "rx(2*pi*3/7) q[0];"),
    ),
    fault(
        "x-rotation-hadamards",
        "The optimizer mishandles the Hadamards that it puts about an X rotation.",
        "0.10.6 0.10.7",
        optimization_without_swaps,
        qasm2(2, "s q[1]; cz q[0],q[1]; sx q[1]; sx q[1]; cz q[1],q[0];"),
    ),
    fault(
        "x-rotation-after-swap",
        "After the optimizer finds a swap, an X rotation goes to the wrong qubit.",
        "0.10.7 0.10.8",
        basic_optimization,
        qasm2(2, "x q[0]; cx q[0],q[1]; cx q[1],q[0]; sx q[0];"),
    ),
    fault(
        "adjoint",
        "Some gates, such as csx, are taken to be their own inverses.",
        "0.10.7 0.10.8",
        double_adjoint,
        qasm2(2, "x q[0]; csx q[0],q[1]; sx q[1];"),
    ),
]
