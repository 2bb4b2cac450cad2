import signal

# A suite that a script runs in the background would pass on to each Python that it starts that Ctrl-C is ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
