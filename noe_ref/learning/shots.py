"""Gradients as hardware finds them: from a finite number of shots, by the parameter-shift rule.

For a gate exp(-itH) whose H has two eigenvalues a distance 1 apart,

    dP/dt = (P(t + π/2) - P(t - π/2)) / 2.

A controlled rotation has three eigenvalues, and takes four terms. Each gate of each order's circuit
is shifted alone, and the chain rule adds up the gates that share a parameter. Every circuit gets
shots of its own, so the estimate is unbiased for a loss whose slope is linear in the distribution.
"""

import math

import numpy as np
from autograd import elementwise_grad, make_vjp

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, Rng, sum_by_index
from noe_ref.data.padding import NOT_ASKED
from noe_ref.data.tasks import Tasks
from noe_ref.learning.losses import Loss, as_loss, nll
from noe_ref.models.ansatz import LayeredModel
from noe_ref.models.base import Model, Shape
from noe_ref.models.chunking import ArrayFunction
from noe_ref.models.circuit_model import CircuitModel
from noe_ref.models.defaults import question_rows

_MOST_SHOTS = limits.Limit(2**53, "shots of each circuit")

# (shift, weight), each of which is also used with both signs reversed.
_TWO_TERMS = [(np.pi / 2, 0.5)]
_FOUR_TERMS = [(np.pi / 2, (2 + 2**0.5) / 8), (3 * np.pi / 2, -(2 - 2**0.5) / 8)]


def shot_gradient(
    model: Model, tasks: Tasks, batch: Shape, loss: str | Loss, shots: int, rng: Rng
) -> ArrayFunction:
    """The map from parameters to a fresh estimate of the gradient of `total_loss`."""
    _MOST_SHOTS.check(checks.count(shots, "shots"), "training", "use fewer")
    distance, orders, generator = as_loss(loss, tasks), tasks.orders, np.random.default_rng(rng)
    if distance is nll:
        raise ValueError(
            "shots needs the loss 'lms' or 'mmd', and tasks with no missing answers: 'nll' is "
            "infinite as soon as the shots miss an answer that occurs"
        )
    circuits, target = _as_circuits(model), tasks.distributions
    varying, n = circuits.parts.varying, model.n_questions
    shifts, weights = _shift_rules(circuits)
    if not len(shifts):
        return np.zeros_like
    # A question with one angle shifted is one more question of a wider model.
    variants = np.vstack([0 * shifts[0], shifts])
    wide = CircuitModel(n * len(variants), shifts.shape[1], circuits.parts.freed(varying))
    unshifted = np.where(orders < 0, NOT_ASKED, orders * len(variants))
    asked = question_rows(np.maximum(orders, 0), batch, n)
    predict = wide.predictor(unshifted, batch)
    predict_shifted = [
        wide.predictor(_shifted(unshifted, place, len(shifts)), batch)
        for place in range(orders.shape[-1])
    ]

    def measured(p: Array) -> Array:
        return generator.multinomial(shots, p / p.sum(axis=-1, keepdims=True)) / shots

    def gradient(params: Array) -> Array:
        to_params, angles = make_vjp(lambda x: circuits.numbers(x)[..., varying])(params)
        table = (angles[..., None, :] + variants).reshape(*batch, *wide.shape)
        slope = elementwise_grad(distance)(measured(predict(table)), target)
        by_shift = np.zeros((math.prod(batch) * n, len(shifts)))
        for place, shifted in enumerate(predict_shifted):
            p = measured(shifted(table)).reshape(*slope.shape[:-1], len(shifts), -1)
            terms = np.vecdot(p, slope[..., None, :]) * (orders[..., place, None] >= 0)
            by_shift += sum_by_index(terms, asked[..., place], len(by_shift))
        return to_params((by_shift @ weights).reshape(angles.shape))

    return gradient


def _as_circuits(model: Model) -> CircuitModel:
    circuits = model.as_circuits() if isinstance(model, LayeredModel) else model
    if not isinstance(circuits, CircuitModel):
        raise ValueError(
            f"shots needs a model made of gates, and {model} has none to shift; use PaperModel, "
            "ReversedModel, LayeredModel or CircuitModel"
        )
    if not circuits.only_angles_vary:
        raise ValueError(
            f"shots needs parameters that enter only angles, but in {model} a rate or a matrix "
            "depends on them; fix it, or train without shots"
        )
    return circuits


def _shift_rules(model: CircuitModel) -> tuple[Array, Array]:
    """Shifts of the varying angles, a row each, and what each adds to the gradient by them."""
    turning, rows = model.parts.varying_steps, []
    for step, unit in zip(turning, np.eye(len(turning)), strict=True):
        is_controlled = step.name[:2] == "cr" or (step.name[0] == "r" and step.controls)
        rule = _FOUR_TERMS if is_controlled else _TWO_TERMS
        rows += [sign * np.outer(term, unit) for term in rule for sign in (1, -1)]
    shifts, weights = np.reshape(rows, (len(rows), 2, len(turning))).swapaxes(0, 1)
    return shifts, weights


def _shifted(orders: Array, place: int, n_shifts: int) -> Array:
    """Each order `n_shifts` times, with each variant in turn of its question at `place`."""
    copies = np.repeat(orders[..., None, :], n_shifts, axis=-2)
    copies[..., place] += np.arange(1, n_shifts + 1) * (copies[..., place] >= 0)
    return copies.reshape(*orders.shape[:-2], -1, orders.shape[-1])
