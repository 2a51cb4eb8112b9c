"""Checks that need other simulators, high precision or minutes. See docs/validation.md."""
