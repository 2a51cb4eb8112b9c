"""The five open questions with which the paper ends, a module each."""
