"""Where a job may go. Every decision here is a function of values, with no I/O."""
