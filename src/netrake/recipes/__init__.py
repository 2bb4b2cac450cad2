"""Recipes: what netrake knows about named sites, image hosts and search engines. Nothing here uses the network."""
