"""The inputs of each kind of backend: a module with a Case and its CHECKS."""

from noe_ref.conformance.cases import circuits, observables, paper

CHECKS = {"observables": observables.CHECKS, "paper": paper.CHECKS, "circuits": circuits.CHECKS}
