"""Whether and when an address is asked for."""
