"""Joining a Ray cluster, or starting one, so that Ray contacts nothing else. It changes the whole process."""

import os
import secrets
from typing import Any
from unittest.mock import patch

# Ray reads these when it is imported, and its other processes inherit them.
QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_enable_metrics_collection": "0",
    # Despite its name, this holds on Linux too. Otherwise Ray finds its own address by a socket towards 8.8.8.8, and
    # listens on every interface. A driver that joins a cluster takes the address of its node.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}
OBJECT_STORE = 256 << 20  # only batches in transit are there; the default is 30% of all memory


def join(address: str) -> None:
    os.environ.update(QUIET)
    import ray

    ray.init(address, log_to_driver=False)


def start_local(folder: str, cpus: int | None) -> str:
    """Start one node on loopback, join it and give its address. On Linux it ends with the calling thread."""
    os.environ.update(QUIET)
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))  # or Ray would leave one in the home folder
    import ray
    from ray._private.node import Node

    # Without a dashboard Ray still starts its API server, which asks three clouds' metadata services where it is
    # before it looks whether usage reports are on. There is no switch, and `patch` fails if the method is renamed.
    with patch.object(Node, "start_api_server"):
        context: Any = ray.init(
            "local",
            num_cpus=cpus,
            num_gpus=0,
            resources=no_accelerators(),
            object_store_memory=OBJECT_STORE,
            include_dashboard=False,
            log_to_driver=False,
            _temp_dir=folder,
        )
    return str(context.address_info["gcs_address"])


def no_accelerators() -> dict[str, float]:
    """Ray looks for those whose number is not stated, and on finding a TPU asks Google's metadata service."""
    from ray._private.accelerators import get_all_accelerator_resource_names

    return dict.fromkeys(get_all_accelerator_resource_names() - {"GPU"}, 0)
