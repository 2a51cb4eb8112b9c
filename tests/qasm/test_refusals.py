"""Files as users save them, and one clear line for whatever cannot be read."""

import random
import re
import subprocess
import sys

import pytest

import noe_ref as noe
from noe_ref.circuits.qasm import QasmError
from tests.qasm.generators import Twins, mutated

HEAD = 'include "stdgates.inc";\nqubit[2] q; bit[2] c; /* two\nlines */ // and a ; and a {\n'
BELL = '// é\nOPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[2] q;\nh q[0];\ncx q[0], q[1];\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("extern f(int) -> bit;\nc[0] = f(1);", "extern f, called on line 5, has no exact meaning"),
        ("defcal x $0 { play(a, b); }", r"pulses \(defcal\)"),
        ('defcalgrammar "openpulse";', "pulses"),
        ("#pragma braket noise bit_flip(0.1) q[0]", "pragma would change the result"),
        ("h r;", "'r' is not declared"),
        ("def f() { return 1; } f();", "must return no value"),
        ("def f() -> int { return; } f();", "must return an int"),
        ("def f(int n) {} f(1, 2);", "f takes 1 argument.*has 2"),
        ("def f(qubit a, qubit b) {} f(q[0], q[0]);", "f is given one qubit twice"),
        ("def f(qubit a) {} f(c);", r"a must be given qubits, but has a bit\[2\]"),
        ("def f(readonly array[int, 2] a) {} array[int, 3] b; f(b);", r"another shape than \[3\]"),
        ("array[int, 2] a; array[int, 3] b; a = b;", "differ in shape"),
        ("for int k in [0:] {}", "needs a start and an end"),
        ("{ int k; int k; }", "'k' is already declared"),
        ("h q[0, 1];", "takes one index"),
        ("h q[0:0:1];", "step of a slice cannot be 0"),
        ("array[int, 1] a; a = array[int, 1](3);", "cast to an array"),
        ("gate g(a) a {}", "two arguments of one name"),
        ("gate g a { h $0; } g q[0];", "both declared and physical"),
        ("gate g a { end; } g q[0];", "nothing but apply gates"),
        ("c = measure q; pow(0.5) @ u3(int(c), 0, 0) q[0];", "only whole, known powers"),
        ("c[{0, 0}] = measure q;", "one bit is written twice"),
        ("float f; measure q[0] -> f[0];", "no members"),
        ("measure q[0] -> q[1];", "expected bits that can be changed, but found a qubit"),
        ("rx(1im) q[0];", "expected a real number, but found a complex"),
        ("if (1ns) h q;", "expected a real number, but found a duration"),
        ("bit[2] b = bit[2](0.5);", r"float cannot become a bit\[2\]"),
        ("angle[3] a = angle[3](c);", "only an angle of the same width"),
        ("float f = ~0.5;", "~ does not apply to a float"),
        ("complex z = 1im * int(c);", "cannot depend on measurements"),
        ("duration t = 1ns * 1ns;", r"\* does not apply to duration and duration"),
        ("duration t = 1 / 1ns;", "/ does not apply to int and duration"),
        ("float f = 1ns / 1dt;", "only a device can tell"),
        ("int k = size(1);", "'size' is not a subroutine or a built-in"),
        ("float f = sin(1, 2);", r"sin does not take \(int, int\)"),
        ("float f = 10 ** 400;", "too large for a float"),
        ("float f = 1e200 * 1e200;", "not a finite real number"),
        ("hh q;", "gate 'hh' is not defined"),
        ("h q[2];", "index 2 is out of range"),
        ("h q[1:0];", "selects nothing"),
        ("h q[0][0];", "a qubit has no members"),
        ("h q[0.5];", "index must be an integer"),
        ("h c;", "expected qubits, but found a bit"),
        ("rx(q) q;", "expected a number, but found a qubit"),
        ("rx q;", r"takes 1 argument\(s\), but has 0"),
        ("ctrl @ x q[0];", r"takes 2 qubit\(s\)"),
        ("cx q[0], q;", "one qubit twice"),
        ("qubit[3] r; cx q, r;", "one size"),
        ("c[0] = measure q;", "cannot be measured into 1"),
        ("c ^= measure q;", "measure into a bit, and assign"),
        ('c = "101";', r"bit\[3\] does not fit a bit\[2\]"),
        ("int c;", "'c' is already declared"),
        ("const int n = 1; n = 2;", "constant.* cannot be changed"),
        ("const int n = c;", "cannot depend on measurements"),
        ("qubit[int(c)] r;", "size cannot depend on measurements"),
        ("int n = 1 / 0;", "by zero"),
        ("rx(log(0)) q;", "domain"),
        ("rx(2 ^ 0.5) q;", r"a power is written \*\*"),
        ("rx(1dt / 1ns) q;", "only a device"),
        ("let a = q ++ q[0];", "a part of itself"),
        ("gate g a { g a; }", "'g' is not defined"),
        ("gate g a { x q; } g q;", "'q' is global"),
        ("gate g a { x $0; } g q;", "physical"),
        ("gate g a { reset a; }", "non-unitary"),
        ("gate g a { } gate g a { }", "already defined"),
        ("def f(qubit a) { } f q[0];", "subroutine, not a gate"),
        ("def f(qubit[3] a) { } f(q);", "takes 3 qubit"),
        ("def f() -> int { } c = f();", "ends without returning"),
        ("def f() { } c = f();", "returns no value"),
        ("def f(readonly array[int, 1] a) { a[0] = 1; } array[int, 1] b; f(b);", "readonly"),
        ("def unused() { x nothing; }", "'nothing' is not declared"),
        ("if (false) { nothing q; }", "'nothing' is not declared"),
        ("h(q);", "h is a gate"),
        ("break;", "outside loop"),
        ("switch (1) { case 1, 1 { } }", "different constants"),
        ("for int i in [0:0:1] { }", "step"),
        ("input float t;", "inputs={'t': ...}"),
        ("output float t;", "made of bits"),
        ("h q", "is a ; or a bracket missing"),
        ("h q q;", "'q' cannot stand here"),
        ("h q; ?", r"'\?' cannot stand here"),
        ("rx(1.2.3) q;", "'1.2.3' is not a number"),
        ("/* never closed", "no closing"),
        ("OPENQASM 3;", "must be the first"),
        ('include "mine.inc";', "text can include no file"),
        ("qubit[1000000000] r;", "limit is 65,536"),
        ("bit[1000000000] r;", "limit is 65,536"),
        ("array[int, 100000, 100000] a;", "limit is 65,536"),
        ("int n = 2 ** 2 ** 2 ** 2 ** 2 ** 2;", "limit is 65,536"),
        ("for int i in [0:1000000000] rx(i) q;", "limit of 524,288 steps"),
        ("def f() { f(); } f();", "limit is 64"),
        pytest.param("{" * 1000 + "}" * 1000, "limit is 40", id="braces"),
        pytest.param("rx" + "(" * 1000, "limit is 100", id="brackets"),
        pytest.param("if (c[0]) " * 300 + "x q;", "nested too deeply", id="ifs"),
        pytest.param(
            "gate g0 a { x a; }"
            + "".join(f"gate g{k + 1} a {{ g{k} a; g{k} a; }}" for k in range(40))
            + "g40 q;",
            "limit of 524,288 steps",
            id="doubling",
        ),
    ],
)
def test_a_fault_gets_one_line_with_its_place_and_cause(text, cause, capfd):
    with pytest.raises(QasmError, match=rf"\Aline 4: [^\n]*{cause}[^\n]*\Z"):
        noe.Circuit.from_qasm(HEAD + text)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: there is no statement"),
        ("\nOPENQASM 4.0;", "line 2: the version must be"),
        ("qubit q;\nh q;", 'line 2: .*add include "stdgates.inc";'),
        ("OPENQASM 2.0; qreg q[2];\nreset q[-1];", "line 2: in version 2 an index must be"),
        ("OPENQASM 2.0; opaque g a; qreg q[1];\ng q;", "line 2: g is opaque"),
        ("qubit q;\nreset q\nreset q;", "line 3: 'reset' .* missing on the line before"),
        ("def f(qubit[2] a) {\n\n reset a[2];\n}\nqubit[2] q;\nf(q);", "line 3: the index 2"),
        ("def f() -> int {\nreturn 2;\n}\nqubit[2] q;\nreset q[f()];", "line 5: the index 2"),
        ("qubit[2] q; int i;\nreset q[i];\ni = 2;\nreset q[i];", "line 4: the index 2"),
        ("bit a;\n@noe_name a\nbit b;", "line 3: two bits would be named a"),
        ("qubit q;\nif (true) {\nreset q;\n\nreset q; reset r;\n}", "line 5: 'r' is not declared"),
        ("qubit q;\nif (false) {\nreset q;\nreset r;\n}", "line 4: 'r' is not declared"),
        ("qubit q;\n{ reset q;\n{\nreset q;\n}\nreset q;\nreset q q; }", "line 7: 'q' cannot"),
        ("qubit q;\n{\nreset q;\nreset q;\nint 1;\n}", "line 5: '1' cannot stand here"),
        ("qubit q;\nswitch (1) {\nreset q;\nreset q;\n}", "line 3: a statement cannot stand"),
        ("gate g a {\nU(0, 0, 0) a;\nreset a;\n}", "line 3: .*non-unitary 'reset'"),
        ("gate g a {\nU(0, 0, 0) a;\nf a;\n}", "line 3: the gate 'f' is not defined"),
        ("reset $0;\nqubit q;", "line 2: .*both declared and physical"),
        ("bell.qasm", "use noe.read_qasm"),
    ],
)
def test_the_line_is_that_of_the_fault(text, message):
    with pytest.raises(ValueError, match=message):
        noe.Circuit.from_qasm(text)


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        ("uint[2]", {"x": 4}, r"fits uint\[2\], got 4"),
        ("int", {"x": 0.5}, "plain integer"),
        ("bit[2]", {"x": "012"}, "2 digits"),
        ("float", {"x": float("nan")}, "the input x"),
        ("float", {"x": [1.0, 2.0]}, "one number"),
        ("float", {"x": None}, "the input x"),
        ("array[float, 2]", {"x": 1.0}, "array of 2"),
        ("float", {"x": 1.0, "y": 1.0}, r"\['y'\], but the program has no such input"),
    ],
)
def test_bad_inputs(kind, given, message):
    with pytest.raises(ValueError, match=message):
        noe.Circuit.from_qasm(f"input {kind} x;", given)


@pytest.mark.parametrize(
    "saved",
    [
        BELL.encode("utf-8-sig"),
        BELL.replace("\n", "\r\n").encode(),
        BELL.replace("\n", "\r").encode(),
        BELL.encode("latin-1"),
        BELL.replace("q;\n", "q; @note\n").encode(),
        BELL.replace("qubit", "pragma a; b\n@note c { d\nqubit").encode(),
    ],
)
def test_files_read_the_same_however_they_are_saved(saved, tmp_path):
    (path := tmp_path / "bell.qasm").write_bytes(saved)
    assert noe.read_qasm(path) == noe.Circuit(2).h(0).cx(0, 1)
    assert noe.Circuit.from_qasm(saved.decode(errors="replace")) == noe.read_qasm(str(path))


def test_utf_16_is_named(tmp_path):
    (path := tmp_path / "bell.qasm").write_text(BELL, "utf-16")
    with pytest.raises(QasmError, match=r"bell.qasm, line 1: .*save it as UTF-8"):
        noe.read_qasm(path)


def test_an_include_reads_only_the_programs_own_folder(tmp_path):
    (folder := tmp_path / "own").mkdir()
    (outside := tmp_path / "outside.inc").write_text("gate mine a { x a; }")
    (folder / "link.inc").symlink_to(outside)
    (folder / "mine.inc").write_text("gate mine a { h a; }")
    (folder / "faulty.inc").write_text("\ngate mine a { h a[1]; }")
    (folder / "again.inc").write_text('include "again.inc";')

    def including(name):
        text = f'include "stdgates.inc";\ninclude "{name}"; qubit q; mine q;'
        (folder / "main.qasm").write_text(text)
        return noe.read_qasm(folder / "main.qasm")

    assert including("mine.inc") == noe.Circuit(1).h(0)
    for name, message in [
        *[(x, "main.qasm, line 2: .* leads out") for x in ("../outside.inc", outside, "link.inc")],
        ("missing.inc", "main.qasm, line 2: there is no file"),
        ("faulty.inc", "faulty.inc, line 2: a qubit has no members"),
        ("again.inc", "again.inc, line 1: .* include itself"),
    ]:
        with pytest.raises(QasmError, match=message):
            including(name)


def test_mutated_programs_give_a_result_or_one_clear_line():
    rng, faults = random.Random(0), []
    for text in (mutated(Twins(seed % 4, size=1).qasm, rng) for seed in range(60)):
        try:
            noe.Circuit.from_qasm(text)
        except QasmError as error:
            faults.append(str(error))
    assert 20 < len(faults) < 60
    assert all(re.fullmatch(r"line \d+: .+", fault) for fault in faults)


def test_writing_loads_no_parser():
    code = "import sys, noe_ref; noe_ref.Circuit(1).qasm(3); assert 'antlr4' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_includes_go_sixteen_deep(tmp_path):
    for k in range(17):
        (tmp_path / f"{k}.qasm").write_text(f'include "{k + 1}.qasm";')
    (tmp_path / "17.qasm").write_text("qubit q; bit b;")
    assert noe.read_qasm(tmp_path / "1.qasm").bits == ("b",)
    with pytest.raises(QasmError, match="the limit is 16"):
        noe.read_qasm(tmp_path / "0.qasm")
