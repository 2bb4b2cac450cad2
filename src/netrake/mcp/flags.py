"""The settings that `netrake mcp` takes, and messages that advise no others."""

import re

TAKES = ("allow_private", "user_agent", "proxy", "ca_file", "resolve", "timeout", "retries", "browser", "engine")

_FLAG = re.compile(r"(?<![\w/=-])--([a-z][a-z-]*)")
_CLAUSE = re.compile(r"(?=, or |[;.] | \(--)")


def without_other_flags(message: str) -> str:
    """The library words its ways out for the command line. The first clause is the cause, and always stays."""
    cause, *rest = _CLAUSE.split(message)
    return cause + "".join(each for each in rest if all(f.replace("-", "_") in TAKES for f in _FLAG.findall(each)))
