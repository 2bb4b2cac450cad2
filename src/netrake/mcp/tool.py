"""What a tool is: a struct of its arguments, whose docstring is its description, with one method that answers."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, NotRequired, TypedDict

import msgspec
from msgspec import Meta, Struct

from netrake.engine.sending.memory import SiteMemory
from netrake.engine.stream import Watcher
from netrake.mcp.background import Background
from netrake.mcp.cap import Json, clipped
from netrake.mcp.flags import without_other_flags
from netrake.page import Page
from netrake.reasons import Problem

MOST_URLS = 25
LONGEST_MESSAGE = 2000

Urls = Annotated[list[str], Meta(min_length=1, max_length=MOST_URLS)]


class Failure(TypedDict):
    code: str
    message: str
    retryable: bool


class Answer(TypedDict):
    ok: bool
    error: NotRequired[Failure]


@dataclass(frozen=True)
class Desk:
    """What all calls to one server share."""

    settings: Mapping[str, Any]  # for every run; the guard is among them
    engines: Sequence[str]  # the operator's choice, if there is one
    seconds: float  # that one call may take
    memory: SiteMemory
    jobs: Background
    texts: dict[tuple[str, bool], Page]  # the pages last read in parts, oldest first

    def keywords(self, progress: Watcher) -> dict[str, Any]:
        """For a library call that answers within the tool's call."""
        return {**self.settings, "max_time": self.seconds, "memory": self.memory, "progress": progress}


class Tool(Struct, forbid_unknown_fields=True):
    name: ClassVar[str]
    title: ClassVar[str]
    answers: ClassVar[Callable[..., Any]]  # a TypedDict
    read_only: ClassVar[bool] = True
    on_the_web: ClassVar[bool] = True

    async def answer(self, desk: Desk, progress: Watcher) -> Json:
        """Within the cap. Raises NetrakeError if the call itself cannot be served."""
        raise NotImplementedError

    @classmethod
    def description(cls) -> str:
        return "\n\n".join(" ".join(paragraph.split()) for paragraph in (inspect.getdoc(cls) or "").split("\n\n"))


def about(text: str) -> Meta:
    return Meta(description=text)


def failure(problem: Problem) -> Failure:
    # In a wrong call, a flag stands for the argument of that name.
    message = problem.message if problem.code == "bad_input" else without_other_flags(problem.message)
    return Failure(code=problem.code, message=clipped(message, LONGEST_MESSAGE), retryable=problem.retryable)


def schema_of(kind: object) -> Json:
    """With every reference written out, since many clients follow none."""
    (root,), parts = msgspec.json.schema_components([kind], ref_template="{name}")

    def whole(node: Any) -> Any:
        if not isinstance(node, dict):
            return [*map(whole, node)] if isinstance(node, list) else node
        named = {key: value for key, value in parts.get(node.get("$ref", ""), {}).items() if key not in _OF_THE_CLASS}
        plain = {key: whole(value) for key, value in (named | node).items() if key != "$ref"}
        return {"type": "string", **plain} if "enum" in plain else plain

    return dict(whole(root))


_OF_THE_CLASS = ("title", "description")
