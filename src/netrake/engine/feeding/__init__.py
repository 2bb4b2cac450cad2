"""From sources to roots."""
