"""Faults that examine the kit, written without sight of how it builds its cases.

`python -m validation.unseen_faults` scores it on them. A file's last letter is its batch.
"""
