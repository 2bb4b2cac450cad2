"""What the stand-ins share."""

import json
from typing import NamedTuple
from urllib.parse import parse_qsl

from server import Answer

KEY = "a-key/of+ours"
CHANGED = "<title>Our new look</title><p>Everything has moved."


class Request(NamedTuple):
    method: str
    host: str
    path: str
    query: str
    body: bytes
    headers: dict[str, str]

    @property
    def given(self):
        """The query and the body together."""
        is_json = "json" in self.headers.get("content-type", "")
        return dict(parse_qsl(self.query)) | (json.loads(self.body) if is_json else dict(parse_qsl(self.body.decode())))


def as_json(data, status=200):
    return Answer(json.dumps(data), status, {"Content-Type": "application/json"})
