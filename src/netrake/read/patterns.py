"""Regular expressions that are compiled when they are first used.

Compiling all of the readers' patterns takes longer than the rest of their import, and a site needs only some of them.
"""

import re
from typing import cast


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        found = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, found)  # so that later uses do not come here
        return found


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Stands in for `re.compile`."""
    return cast("re.Pattern[str]", _Deferred(source, flags))
