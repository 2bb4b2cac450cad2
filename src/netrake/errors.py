"""Every exception that netrake raises on purpose. Each message names the cause and the way out.

NetrakeError
    UsageError      the call is wrong: an address, a setting, a list, a column
    JobError        the job cannot go on: it is damaged, in use, or its disk is full
        Stopped     `netrake stop` ended a replay, which then changes nothing
    NothingRead     the run ended and not one page could be read
    NeedsYou        only the user can go on from here: a key, a consent or a sign-in is missing

A page that cannot be read is no exception. It is a value: see `reasons.py`.
"""


class NetrakeError(Exception):
    """The base of netrake's exceptions."""


class UsageError(NetrakeError, ValueError):
    """The call is wrong, and nothing was done."""


class JobError(NetrakeError):
    """The job cannot go on. What it had stored is kept."""


class Stopped(JobError):
    """Another program stopped work that happens whole or not at all. The command ends with exit code 130."""


class NothingRead(NetrakeError):
    """The run ended and not one page could be read."""


class NeedsYou(NetrakeError):
    """Only the user can supply what is missing. The command ends with exit code 3."""
