"""A real Ray cluster of two nodes on loopback, with one CPU each. Only the processes started here are ended."""

import os
import secrets
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from netrake.engine.cluster.ray_start import QUIET

HEAD = """
import sys
from netrake.engine.cluster.ray_start import start_local
address = start_local(sys.argv[1], 1)
import ray
print(address, ray.get_runtime_context().get_node_id()[:8], flush=True)
input()
"""
# As ray.cluster_utils adds a node. `ray start` joins no cluster that is held to loopback.
SECOND = """
import sys
from netrake.engine.cluster.ray_start import OBJECT_STORE, no_accelerators
from ray._private.node import Node
from ray._private.parameter import RayParams
sizes = {"num_cpus": 1, "num_gpus": 0, "resources": no_accelerators(), "object_store_memory": OBJECT_STORE}
node = Node(RayParams(gcs_address=sys.argv[1], **sizes), head=False)
print(node.node_id[:8], flush=True)
input()
"""


def family(process):
    return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def actors_of(process):
    found = []
    for each in family(process):
        with suppress(psutil.Error):
            found += [each] * "".join(each.cmdline()).startswith("ray::Actor")
    return found


class Nodes:
    """What is put in `shadow` comes first on the second node's import path."""

    def __init__(self, folder):
        self.shadow = Path(folder, "shadow")
        self.shadow.mkdir()
        self.env = os.environ | {"RAY_AUTH_TOKEN": secrets.token_hex(32)}
        self.second = None
        self.head, told = self._start(HEAD, folder, {})
        self.address, self.head_id = told.split()

    def start_second(self):
        path = os.pathsep.join(filter(None, [str(self.shadow), os.environ.get("PYTHONPATH")]))
        self.second, self.second_id = self._start(SECOND, self.address, QUIET | {"PYTHONPATH": path})

    def kill_second(self):
        kill(family(self.second))
        self.second.communicate()

    def actors(self):
        return actors_of(self.head) + actors_of(self.second)

    def close(self):
        if self.second and self.second.returncode is None:
            self.kill_second()
        kill(family(self.head))
        self.head.communicate()

    def _start(self, script, argument, env):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = subprocess.Popen([sys.executable, "-P", "-c", script, argument], env=self.env | env, **pipes)
        return process, process.stdout.readline().strip()
