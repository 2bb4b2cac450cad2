"""Libraries that are installed only on request."""

from importlib.util import find_spec

from netrake.errors import UsageError


def require_pyarrow() -> None:
    if find_spec("pyarrow") is None:
        raise UsageError("Parquet needs the `parquet` extra. Install it with: pip install 'netrake[parquet]'")
