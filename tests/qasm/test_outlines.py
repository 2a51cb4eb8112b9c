"""Blocks are parsed in parts that programs share. What was read before must not show."""

import pytest

from noe_ref import Circuit
from noe_ref.circuits.qasm import QasmError, parsing

HEAD = 'include "stdgates.inc"; qubit[2] q; bit[2] c;\n'


def read(text):
    return Circuit.from_qasm(HEAD + text)


@pytest.mark.parametrize("blank", [0, 3])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("x q[2];", "the index 2 is out of range"),
        ("x q[0] q[1];", "'q' cannot stand here"),
        ("if (false) x r;", "'r' is not declared"),
        ("if (c[2]) { h q[0]; }", "the index 2 is out of range"),
        ("break;", "'break' statement outside loop"),
        ("qubit r;", "qubit declarations must be global"),
    ],
)
def test_a_fault_deep_in_a_block_is_on_its_own_line(fault, cause, blank):
    stretch = "h q[0];\n" + "\n" * blank + "cx q[0],\nq[1];\n"
    before = f"if (c[0]) {{\n{stretch}}} else if (c[1]) {{\n{stretch}if (c == 1) {{\n{stretch}"
    line = (HEAD + before).count("\n") + 1
    with pytest.raises(QasmError, match=f"^line {line}: {cause}"):
        read(f"{before}{fault}\n{stretch}}}\n}}")


def test_a_statement_that_was_valid_elsewhere_is_judged_again():
    read("reset q[0]; while (c[0]) { reset q[0]; if (c[1]) { break; } }")
    with pytest.raises(QasmError, match="non-unitary 'reset'"):
        read("gate g q { reset q[0]; }")
    with pytest.raises(QasmError, match="outside loop"):
        read("if (c[1]) { break; }")


def test_one_text_follows_its_scope_and_its_definitions():
    circuit = read("""x q[0];
        gate old a { x a; }
        gate x a { h a; }
        gate new a { x a; }
        { let q = q[1:1]; x q[0]; }
        old q[0]; new q[0];""")
    assert circuit.operations == Circuit(2).x(0).h(1).x(0).h(0).operations


def test_blocks_of_other_lengths_and_depths_need_no_more_parsing(monkeypatch):
    monkeypatch.setattr(parsing, "_TEMPLATES", {})
    monkeypatch.setattr(parsing, "_TREES", {})
    read("if (c[0]) {\nh q[0];\n}")
    monkeypatch.delattr(parsing, "_parsed")
    inner = "if (c[1]) {\n    x q[1];\n    y q[0];\n  }"
    circuit = read(f"if (c[0]) {{\n  z q[0];\n\n  {inner}\n  s q[1];\n}}")
    assert [op.name for op in circuit.operations[0].then] == ["z", "if_", "s"]


def test_the_kept_trees_are_bounded(monkeypatch):
    monkeypatch.setattr(parsing, "_TREES", {})
    monkeypatch.setattr(parsing, "_MOST_TREES", 16)
    circuit = read("".join(f"rx({k}.5) q[0];" for k in range(100)))
    assert circuit.angles.tolist() == [k + 0.5 for k in range(100)]
    assert len(parsing._TREES) < 24
