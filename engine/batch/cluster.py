"""Reaches Dask: a cluster of our own on loopback, or an existing scheduler."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from engine.errors import InputError, install_line
from engine.processes import starting_workers

if TYPE_CHECKING:
    from distributed import Client

# Given no host, Dask listens everywhere, and finds its own address by aiming a socket at a public one.
_LOOPBACK = "127.0.0.1"
_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[\da-fA-F:]+\]):(\d{1,5})")
_WORKER_BYTES = 1.5e9
_CONNECT_SECONDS = 10

_CLIENT = {"distributed.admin.large-graph-warning-threshold": "1 TB"}
_LOCAL = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # Nobody sees these measurements, and they take time from the model.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
    # Dask's setting hands memory back after every tensor, which slows the model.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}


def check_ready(scheduler: str | None, *, unencrypted: bool = False) -> None:
    """Refuse a missing Dask or a scheduler that can't be used, without connecting to anything."""
    try:
        for module in ("distributed", "cryptography"):
            import_module(module)
    except ImportError:
        install = install_line("cluster")
        raise InputError(
            "upstander batch needs Dask: in Upstander's folder, run {install}", install=install
        ) from None
    if scheduler is not None and not ((found := _ADDRESS.fullmatch(scheduler)) and int(found[1]) < 2**16):
        raise InputError("--scheduler {address} is no address like tcp://127.0.0.1:8786.", address=scheduler)
    if scheduler is not None and not unencrypted:
        check_private(scheduler)


def check_private(address: str) -> None:
    """Refuse a scheduler or a worker that text would reach unencrypted over a network."""
    if not (address.startswith("tls://") or is_on_this_computer(address)):
        raise InputError(
            "The messages' text would travel to {address} unencrypted: use a cluster with tls:// addresses, "
            "or add --allow-unencrypted if you trust the network.",
            address=address,
        )


def is_on_this_computer(address: str) -> bool:
    """Return whether an address is a loopback one. No name is looked up."""
    try:
        host = urlsplit("//" + address.rpartition("//")[2]).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def usual_workers() -> int:
    """Return the default number of workers: one for each core, as far as memory allows."""
    from dask.system import CPU_COUNT
    from distributed.system import MEMORY_LIMIT

    return max(1, min(CPU_COUNT, int(MEMORY_LIMIT // _WORKER_BYTES)))


@contextmanager
def local_client(workers: int, scratch: Path) -> Iterator["Client"]:
    """Start local workers that end with this process, however it ends, and yield their client.

    They speak TLS with a key made for this run, or any other account on the computer could give them orders.
    """
    from distributed import Client, LocalCluster

    with _configured({**_LOCAL, "temporary-directory": str(scratch.resolve())}), ExitStack() as stack:
        with starting_workers():
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                processes=True,
                host=_LOOPBACK,
                security=True,
                dashboard_address=f"{_LOOPBACK}:0",
                scheduler_kwargs={"dashboard": False},
                memory_limit=0,
                silence_logs=logging.CRITICAL,
            )
            stack.enter_context(cluster)
        yield stack.enter_context(Client(cluster, set_as_default=False))


@contextmanager
def scheduler_client(address: str) -> Iterator["Client"]:
    """Connect to an existing scheduler and yield its client."""
    from distributed import Client

    with _configured({}):
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False, direct_to_workers=False)
        except (OSError, TypeError, RuntimeError) as error:
            template = "No Dask scheduler answers at {address}: {cause}"
            raise InputError(template, address=address, cause=error) from None
        with client:
            yield client


@contextmanager
def _configured(settings: dict[str, object]) -> Iterator[None]:
    """Apply Dask's settings, silence its log, and afterwards unset the variables that it sets for workers."""
    import dask

    environment = dict(os.environ)
    logging.disable(logging.CRITICAL)
    try:
        with dask.config.set({**_CLIENT, **settings}):
            yield
    finally:
        logging.disable(logging.NOTSET)
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
