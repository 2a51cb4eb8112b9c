"""Witnesses: small random programs on which a fault changes the distribution from |0...0>.

A fault is scored only if it has one. A witness keeps within what the manual says that the backend
is sent by default: its operations, four qubits and five measurements.
"""

import functools
import itertools
import math
import random
from typing import NamedTuple

import noe_ref as noe
from noe_ref.circuits.gates import N_ANGLES, WIDTHS
from noe_ref.circuits.operations import Assign, For, Gate, If, Measure, Reset, While, walk
from noe_ref.circuits.rewriting import inverse
from tests.conformance.blind.sites import is_gate, kind_of, sites_of
from tests.conformance.subjects import parsed

#: The least total variation distance that counts. A thousand shots cannot show a small one.
VISIBLE = {"exact": 1e-6, "compiler": 1e-6, "sampled": 0.05}
#: For each kind of operation, how many programs are drawn; for each context, how many that have
#: it are kept; and for each mutant, how many that it rewrites are simulated.
DRAWN, KEPT, SIMULATED = 2500, 600, 150


class Language(NamedTuple):
    """What one kind of backend is sent."""

    kinds: tuple[str, ...]
    registers: bool = True  # with conditions on measurements and resets, too
    version: int | None = None  # of OpenQASM
    declared: frozenset[str] | None = None  # as `operations`, if it is not the default


COMMON = ("x", "y", "z", "h", "s", "sdg", "t", "tdg", "rx", "ry", "rz", "cx", "cy", "cz", "ccx")
COMMON += ("measure", "reset")
OF_CIRCUITS = ("swap", "rxx", "ryy", "rzz", "measure_pauli")
OF_QASM2 = ("p", "ch", "cp", "crz")
OF_QASM3 = (*OF_QASM2, "swap", "sx", "cswap", "crx", "cry", "cu", "controlled")
OF_QASM3 += ("assign", "if_", "for_", "while_")

PLAIN = Language((*COMMON, *OF_CIRCUITS), registers=False)
EVERYTHING = Language(tuple(dict.fromkeys((*PLAIN.kinds, *OF_QASM3, "u", "sxdg"))))
QASM = {
    "qasm2": Language((*COMMON, *OF_QASM2, "u"), version=2),
    "qasm3": Language((*COMMON, *OF_QASM3), version=3),
}


#: Gates of kinds of hardware and of simulators, to which a backend of circuits may be limited.
GATE_SETS = {
    "sx": ("rz", "sx", "x", "cz"),
    "u": ("u", "cx"),
    "rx": ("rx", "rz", "cz"),
    "ions": ("rx", "ry", "rxx"),
    "t": ("h", "s", "t", "cx"),
    "clifford": ("x", "y", "z", "h", "s", "sdg", "cx", "cz", "swap"),
}


def language_of(takes, way, gates=None):
    if gates is not None:
        kinds = (*GATE_SETS[gates], "measure", "reset", "assign", "if_", "for_", "while_")
        conditions = ("when", "when:measure", "when:reset", "when:assign")
        return Language(kinds, declared=frozenset((*kinds, *conditions, "registers")))
    return QASM.get(takes, EVERYTHING if way == "compiler" else PLAIN)


class Draft:
    """A random program that is rich in one kind of operation."""

    def __init__(self, language, kind, rng):
        self.language, self.kind, self.rng = language, kind, rng
        self.n_qubits = rng.randint(WIDTHS.get(kind, 1 + (kind == "controlled")), 4)
        self.used = rng.sample(range(self.n_qubits), self.n_qubits)
        if self.n_qubits > max(WIDTHS.get(kind, 1), 2) and rng.random() < 0.2:
            self.used.pop()
        self.register = tuple(f"c[{k}]" for k in range(rng.choice((2, 2, 3))))
        self.written, self.made = [], []
        self.conditions = rng.choice((0, 0.3, 0.7))
        self.menu = [kind, kind, kind, "measure", "measure", "reset"]
        self.menu += rng.sample(language.kinds, 2)
        if "if_" in language.kinds:
            self.menu += rng.choices(("if_", "if_", "for_", "while_"), k=rng.choice((0, 2, 4)))
        start = self.turns() + self.entanglers()
        middle = self.block(rng.randint(1, 6), depth=0)
        end = self.entanglers() + self.turns()
        for q in rng.sample(self.used, rng.randint(1, len(self.used))):
            end += [self.measurement((q,), fresh=True)] if len(self.written) < 5 else []
        self.operations = (*start, *middle, *end)
        singles = tuple(name for name in dict.fromkeys(self.written) if name not in self.register)
        self.bits = (*self.register, *singles) if language.registers else singles

    def angle(self):
        if self.rng.random() < 0.25:
            return self.rng.choice((-2, -1, 1, 2, 3, 4)) * math.pi / 2
        return self.rng.uniform(-7, 7)

    def turns(self):
        share = self.rng.choice((0.3, 1, 1))
        chosen = [q for q in self.used if self.rng.random() < share]
        return [
            op for q in chosen for op in self.turn(self.rng.choice(("rx", "ry")), q, self.angle())
        ]

    def turn(self, name, q, angle):
        """That rotation or, if the language lacks it, gates that also move the qubit."""
        kinds = self.language.kinds
        for known in (x for x in (name, "rx", "u") if x in kinds):
            return [Gate(known, (q,), (angle,) * N_ANGLES[known])]
        if "sx" in kinds:
            return [Gate("sx", (q,)), Gate("rz", (q,), (angle,)), Gate("sx", (q,))]
        phase = Gate(self.rng.choice([x for x in "st" if x in kinds]), (q,))
        return [Gate("h", (q,)), phase, *[Gate("h", (q,))] * (angle > 0)]

    def entanglers(self):
        wanted = len(self.used) > 1 and self.rng.random() < 0.3
        name = next(x for x in ("cx", "cz", "rxx") if x in self.language.kinds)
        angles = (1.0,) * N_ANGLES[name]
        return [Gate(name, tuple(self.rng.sample(self.used, 2)), angles)] if wanted else []

    def test(self):
        rng = self.rng
        if self.language.registers and rng.random() < 0.35:
            size = len(self.register)
            return noe.register("c", size) == rng.randrange(2**size)
        alone = self.language.version == 2  # which cannot test one bit of a register
        names = [name for name in self.written if not (alone and name in self.register)]
        return noe.bit(rng.choice(names)) == rng.choice((0, 1, 1)) if names else None

    def measurement(self, qubits, fresh=False, **fields):
        bit = f"m{len(self.written)}"
        if self.language.registers:
            free = [name for name in self.register if not (fresh and name in self.written)]
            again = [] if fresh else self.written
            bit = self.rng.choice([f"b{len(self.written)}[0]"] * 2 + free + again)
        elif not fresh and self.rng.random() < 0.1:
            fields["postselect"] = self.rng.randrange(2)
        self.written.append(bit)
        return Measure(qubits, bit, **fields)

    def block(self, length, depth):
        ops = []
        for _ in range(length):
            if self.made and self.rng.random() < 0.15:
                again = self.rng.choice(self.made[-2:])
                twins = self.rng.choice(([again], [*inverse([again])]))
                declared = self.language.declared
                ops += twins if declared is None or twins[0].name in declared else [again]
            elif (op := self.operation(self.rng.choice(self.menu), depth)) is not None:
                ops.append(op)
        return tuple(ops)

    def operation(self, kind, depth):
        if kind in ("if_", "for_", "while_"):
            return self.flow(kind, depth) if depth < 2 else None
        condition = self.test() if self.rng.random() < self.conditions else None
        op = self.simple(kind)
        if op is not None and (is_gate(op) or self.language.registers):
            op = op.replace(condition=condition)
            self.made += [op] if is_gate(op) else []
        return op

    def simple(self, kind):
        rng, used = self.rng, self.used
        if kind.startswith("measure") and len(self.written) >= 4:
            return None
        if kind == "measure":
            return self.measurement((rng.choice(used),))
        if kind == "measure_pauli":
            qubits = tuple(sorted(rng.sample(used, rng.randint(1, len(used)))))
            letters = "".join(rng.choices("XYZ", k=len(qubits)))
            return self.measurement(qubits, letters=letters, sign=rng.choice((1, -1)), name=kind)
        if kind == "reset":
            return Reset((rng.choice(used),))
        if kind == "assign":
            if self.written and rng.random() < 0.5:
                return Assign((rng.choice(self.register),), noe.bit(rng.choice(self.written)))
            return Assign(self.register, rng.randrange(2 ** len(self.register)))
        controls = ()
        if kind == "controlled":
            kind = rng.choice(("x", "z", "s", "h", "ry", "rz"))
            controls = tuple(rng.choices((0, 1, 1), k=rng.randint(1, 2)))
        if (width := WIDTHS[kind] + len(controls)) > len(used):
            return None
        angles = tuple(self.angle() for _ in range(N_ANGLES[kind]))
        return Gate(kind, tuple(rng.sample(used, width)), angles, controls=controls)

    def flow(self, kind, depth):
        rng = self.rng

        def body():
            return self.block(rng.randint(1, 3), depth + 1)

        if kind == "for_":
            return For(rng.randint(1, 3), body())
        if kind == "if_":
            test = self.test()
            return None if test is None else If(test, body(), body() if rng.random() < 0.5 else ())
        if len(self.written) >= 3:
            return None
        q = rng.choice(self.used)
        retry = *self.turn("ry", q, rng.uniform(1, 2)), self.measurement((q,))
        return While(noe.bit(retry[-1].bit) == rng.choice((0, 0, 1)), (*body(), *retry))

    @functools.cached_property
    def sites(self):
        found = sites_of(self.operations, self.n_qubits, self.bits)
        return [site for site in found if kind_of(site.op) == self.kind]

    @functools.cached_property
    def circuit(self):
        return noe.Circuit(self.n_qubits, self.operations, self.bits)

    @functools.cached_property
    def as_sent(self):
        """The circuit that the backend would read, and its outcomes."""
        version = self.language.version
        circuit = parsed(self.circuit.qasm(version)) if version else self.circuit
        fits = sum(isinstance(op, Measure) for op in walk(circuit.operations)) <= 5
        return circuit, outcomes(circuit) if fits else None


def outcomes(circuit):
    """None if the circuit has no distribution."""
    try:
        return circuit.outcomes()
    except (noe.EndlessLoopError, noe.ImpossibleOutcomeError):
        return None


def distance(p, q):
    """The total variation distance, or 0 if there is nothing to compare."""
    if p is None or q is None:
        return 0
    return sum(abs(p.get(key, 0) - q.get(key, 0)) for key in p | q) / 2


@functools.cache
def draft(language, kind, number):
    return Draft(language, kind, random.Random(f"{kind} {number}"))


@functools.cache
def drafts_with(language, kind, context):
    drawn = (draft(language, kind, number) for number in range(DRAWN))
    return list(itertools.islice((d for d in drawn if any(map(context, d.sites))), KEPT))


def struck(mutant, language):
    """The programs that the mutant rewrites. If there are none, its three parts do not fit."""
    drafts = drafts_with(language, mutant.kind, mutant.holds)
    return itertools.islice((d for d in drafts if mutant(d.circuit) is not d.circuit), SIMULATED)


def as_written(rewrite, language, way):
    """A compiler of text leaves alone what it could not write, so only a wrong result counts."""

    def writable(circuit):
        changed = rewrite(circuit)
        try:
            if changed is not circuit:
                changed.qasm(language.version)
        except ValueError:
            return circuit
        return changed

    return writable if way == "compiler" and language.version else rewrite


def witness(mutant, language, way):
    """A circuit whose distribution the mutant moves by more than is VISIBLE, or None."""
    rewrite = as_written(mutant, language, way)
    for each in struck(mutant, language):
        circuit, right = each.as_sent
        if right is not None and distance(right, outcomes(rewrite(circuit))) > VISIBLE[way]:
            return circuit
    return None


class Sample(NamedTuple):
    mutants: list
    product: int  # how many combinations the family has
    unfitting: int  # how many of those drawn rewrite nothing, such as a wrong angle in `h`
    equivalent: int  # how many rewrite programs, but have no witness


def sample(family, takes, way, size, draw=0, gates=None):
    """The first mutants that have a witness, in a random order of the whole product."""
    language = language_of(takes, way, gates)
    product = list(family.mutants(language.kinds))
    random.Random(f"{takes} {way} {draw}").shuffle(product)
    mutants, unfitting, equivalent = [], 0, 0
    for mutant in product:
        if len(mutants) == size:
            break
        if witness(mutant, language, way) is not None:
            mutants.append(mutant)
        elif any(struck(mutant, language)):
            equivalent += 1
        else:
            unfitting += 1
    return Sample(mutants, len(product), unfitting, equivalent)
