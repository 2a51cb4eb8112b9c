"""PyQASM, which unrolls a program's loops, calls and modifiers into plain gates."""

import pyqasm

from noe_ref.conformance import Compiler


def unrolled(text):
    module = pyqasm.loads(text)
    try:
        module.unroll(max_loop_iters=100)
    except pyqasm.PyQasmError as error:
        if "Cannot unroll while-loop" in str(error) or "max allowed iterations" in str(error):
            raise NotImplementedError("it unrolls no loop that tests a measurement") from error
        raise
    return pyqasm.dumps(module)


qasm2 = Compiler(unrolled, "qasm2")
qasm3 = Compiler(unrolled, "qasm3")
