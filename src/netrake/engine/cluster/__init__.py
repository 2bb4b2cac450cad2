"""Visits on the machines of a Ray cluster."""
