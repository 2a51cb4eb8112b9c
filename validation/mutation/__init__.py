"""Mutation testing. Each TOML file here is an area: its modules, its tests and its survivors."""
