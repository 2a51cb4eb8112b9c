"""Losses, the paper's training recipe, and fitting to convergence."""
