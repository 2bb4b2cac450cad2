"""From an outcome to its rows, and to the addresses that it leads to."""
