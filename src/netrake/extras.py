"""Libraries that are installed only on request."""

from importlib.util import find_spec

from netrake.errors import UsageError


def has_pyarrow() -> bool:
    return find_spec("pyarrow") is not None


def require_pyarrow() -> None:
    if not has_pyarrow():
        raise UsageError("Parquet needs the `parquet` extra. Install it with: pip install 'netrake[parquet]'")
