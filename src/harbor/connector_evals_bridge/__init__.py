"""Runs Harbor trials for the connector-evals CLI, which makes every decision."""
