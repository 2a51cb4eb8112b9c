"""How little noise do the paper's results need? The model is trained and tested with the noise."""

from collections.abc import Callable
from functools import cache

from noe_ref.circuits.circuit import Circuit
from noe_ref.circuits.operations import Block, Gate, Measure, Operation
from noe_ref.core.autodiff import Array
from noe_ref.data.tasks import Tasks
from noe_ref.experiments.results import Result
from noe_ref.experiments.running import Condition, Experiment, Rows, Trials, Values
from noe_ref.experiments.studies.robustness import HEADINGS, measure_on, row, survival
from noe_ref.experiments.verdicts import Finding, lower
from noe_ref.learning.training import train
from noe_ref.models.base import Model
from noe_ref.models.circuit_model import CircuitModel
from noe_ref.models.paper import PaperModel

KINDS: dict[str, Callable[[Circuit, float, int], Circuit]] = {
    "depolarizing": Circuit.depolarize,
    "damping": Circuit.amplitude_damp,
}
RATES = [0.001, 0.01, 0.03, 0.1, 0.3]


def noisy(model: CircuitModel, kind: str, rate: float) -> CircuitModel:
    """The model on a device with this noise, and which misreads an answer with chance `rate`.

    A one-qubit gate is followed by noise on its qubit at a tenth of the rate. Any other operation
    (a two-qubit gate, measurement or reset) is followed by noise on every qubit at the full rate.
    """

    @cache
    def noise(n_qubits: int, strength: float, qubit: int) -> Block:
        return KINDS[kind](Circuit(n_qubits), strength, qubit).operations

    def question(params: Array) -> Circuit:
        ideal, operations = model.parts.template.circuit(model.numbers(params)), list[Operation]()
        for op in ideal.operations:
            operations.append(op.replace(error=(rate, rate)) if isinstance(op, Measure) else op)
            quick = isinstance(op, Gate) and len(op.qubits) == 1
            for qubit in op.qubits if quick else range(ideal.n_qubits):
                operations += noise(ideal.n_qubits, rate / 10 if quick else rate, qubit)
        return Circuit(ideal.n_qubits, operations)

    return CircuitModel(model.n_questions, model.n_params, question)


def measure(trials: Trials, kind: str | None, rate: float) -> Values:
    def device(ideal: PaperModel, tasks: Tasks, start: Array) -> tuple[Model, Array]:
        model = noisy(ideal.as_circuits(), kind, rate) if kind else ideal
        return model, train(model, tasks, start, epochs=trials.epochs).params

    return measure_on(device, trials)


def devices(result: Result, kind: str | None) -> dict[float, Values]:
    """What was measured at each rate of one kind of noise; None is the ideal device, at rate 0."""
    return {labels["rate"]: values for labels, values in result.cells if labels["kind"] == kind}


def table(result: Result) -> Rows:
    ideal = devices(result, None)[0]
    return [["Noise", "Rate", *HEADINGS]] + [
        [labels["kind"] or "none", f"{labels['rate']:g}", *row(values, ideal)]
        for labels, values in result.cells
    ]


def findings(result: Result) -> list[Finding]:
    ideal, by_kind = devices(result, None)[0], {kind: devices(result, kind) for kind in KINDS}
    *mild, strong, strongest = result.levels("rate")[1:]
    groups = {f"rates up to {mild[-1]:g}": mild} | {f"{x:g}": [x] for x in (strong, strongest)}
    found = []
    for name, rates in groups.items():
        group = [each[rate] for each in by_kind.values() for rate in rates]
        found += survival(f"Under each kind of noise at {name}", group)
    return found + [
        lower(
            f"At the rate {mild[-1]:g}, {kind} noise lowers the test loss",
            each[mild[-1]]["test_loss"],
            ideal["test_loss"],
        )
        for kind, each in by_kind.items()
    ]


STUDY = Experiment(
    "noise",
    "How little noise do the paper's results need?",
    [Condition(measure, {"kind": None, "rate": 0})]
    + [Condition(measure, {"kind": kind, "rate": rate}) for kind in KINDS for rate in RATES],
    table,
    findings,
    "The rate is that of misreading an answer, and of noise on each qubit after a two-qubit gate "
    "or a measurement; one-qubit gates have a tenth of it. ζ is that of the trained angles "
    "without noise. A claim's numbers follow the table's rows, and it fails if it does for one of "
    "them. These claims are ours: the paper does not study noise.",
)
