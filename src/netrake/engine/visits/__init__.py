"""One exchange and the reading of its answer, in this process or in workers."""
