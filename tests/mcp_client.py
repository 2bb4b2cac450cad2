"""The MCP server as the SDK's own client sees it, for tests that are plain functions."""

import json
import os
from contextlib import contextmanager
from functools import partial
from itertools import pairwise

from anyio.from_thread import start_blocking_portal
from helpers import NETRAKE
from mcp import Client, StdioServerParameters

from netrake.mcp.server import build


class Caller:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def __call__(self, tool, **arguments):
        return self.begin(tool, **arguments).result()

    def begin(self, tool, progress=None, **arguments):
        """A future of the answer. The client checks each answer against the tool's output schema."""
        return self.portal.start_task_soon(partial(self._call, tool, arguments, progress))

    def refused(self, tool, **arguments):
        """The message for a wrong call."""
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error and not result.structured_content["ok"]
        return result.structured_content["error"]["message"]

    async def _call(self, tool, arguments, progress):
        result = await self.client.call_tool(tool, arguments, progress_callback=progress)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        assert len(json.dumps(result.structured_content, ensure_ascii=False).encode()) <= 75_000
        return result.structured_content


@contextmanager
def connected(server, **options):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:
        yield Caller(portal, client)


def launched(*flags, **options):
    """`netrake mcp` in a process of its own."""
    arguments = [*NETRAKE[1:], "mcp", *map(str, flags)]
    return connected(StdioServerParameters(command=NETRAKE[0], args=arguments, env=dict(os.environ)), **options)


def in_process(jobs, **settings):
    return connected(build(jobs, {"allow_private": True, "browser": "no", **settings}))


def gaps(site):
    """The seconds between each request that a site got and the next."""
    return [later.time - earlier.time for earlier, later in pairwise(site.log)]


def codes(answer):
    return [each["ok"] or each["error"]["code"] for each in answer["pages"]]
