"""What the coordinator and the Ray driver's process tell each other. Visits go out as pairs of an actor and a visit."""

from msgspec import Struct


class Order(Struct):
    """The coordinator's first message."""

    address: str
    actors: int | None
    brief: bytes
    time_for_the_rest: float


class Joined(Struct, tag=True):
    actor: int
    node: str
    near: bool  # its loopback is that of the job's machine
    draws: bool  # it has a browser


class Begin(Struct, tag=True):
    """The first actors have had their time to start."""


class Done(Struct, tag=True):
    actor: int
    outcomes: bytes


class Left(Struct, tag=True):
    """The last word of an actor. What it has not answered is lost."""

    actor: int


class Failed(Struct, tag=True):
    message: str


Report = Joined | Begin | Done | Left | Failed
