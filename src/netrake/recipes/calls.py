"""What passes between the engine and the interpreter."""

from msgspec import Struct, structs

from netrake.reasons import Problem
from netrake.text import counted


class Call(Struct, frozen=True, omit_defaults=True):
    """One request of one step. It holds no secret, and `order="sorted"` encodes equal calls alike."""

    recipe: str
    step: str
    values: dict[str, str] = {}
    page: int = 1
    url: str = ""  # takes the place of the step's own address and query
    fields: dict[str, str] = {}  # of a form on the page before
    get: bool = False  # a redirect dropped the step's body
    previous: int = 0  # a checksum of the page before, since some listings end by repeating it
    turn: int = 0  # how often the call was put off for want of a token
    then: "Call | None" = None  # the call that waits for this one's token

    @property
    def label(self) -> str:
        return f"recipe {self.recipe}, step {self.step}"

    def redirected(self, url: str, status: int) -> "Call":
        return structs.replace(self, url=url, get=self.get or status not in (307, 308))


class Secret(Struct, frozen=True, omit_defaults=True):
    """A key or a token. An empty value takes back the token of that name."""

    value: str
    hosts: list[str] = []  # NAME[:PORT] for https, or http://NAME[:PORT]
    expires: float | None = None  # by time.time()

    def __repr__(self) -> str:
        return f"Secret(hosts={self.hosts})"


class Plan(Struct, frozen=True):
    url: str
    shown_url: str  # without any secret
    method: str
    headers: dict[str, str]  # by lower-case name
    body: bytes | None
    browser: bool
    call: Call  # for `read_step`: the call that was given, or the one that must first get its token
    hidden: list[str]  # for `read_step`: the secrets that were sent, which an answer may echo
    keep: bool  # False if the answer holds a token
    own: bool  # the user gave this address, so it may be a private one

    def __repr__(self) -> str:
        return f"Plan({self.method} {self.shown_url})"


class File(Struct, frozen=True):
    url: str
    name: str | None  # without an ending, and not yet made safe for a file system
    kind: str
    page: str  # the referer
    gone_size: int = 0  # of the notice that the host sends in place of a deleted file


class Result(Struct, frozen=True):
    url: str
    title: str
    snippet: str


class Onward(Struct, frozen=True):
    call: Call
    next_page: bool = False


class StepResult(Struct, omit_defaults=True):
    files: list[File] = []
    calls: list[Onward] = []
    links: list[str] = []
    results: list[Result] = []
    secrets: dict[str, Secret] = {}
    location: str | None = None  # of a redirect that is no sign of anything, for `Call.redirected`
    problem: Problem | None = None

    def described(self) -> str:
        if self.problem or self.location:
            return f"{self.problem.message} ({self.problem.code})" if self.problem else f"redirect to {self.location}"
        counts = len(self.files), len(self.links), len(self.results), len(self.calls)
        found = zip(counts, ("file", "link", "result", "further step"), strict=True)
        return ", ".join(counted(count, noun) for count, noun in found if count) or "nothing more"


def token_name(recipe: str, token: str) -> str:
    """No key's name has a slash, and no recipe can name another's token."""
    return f"{recipe}/{token}"
