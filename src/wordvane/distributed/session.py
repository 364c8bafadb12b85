"""This process's one connection to Ray. One that the user made is used, and never changed."""

import atexit
import contextlib
import logging
import os
import signal
import socket
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from unittest.mock import patch

import ray
from ray._common.network_utils import parse_address
from ray._private import ray_constants, services
from ray._private.authentication_test_utils import reset_auth_token_state

from wordvane.distributed.local import LocalCluster
from wordvane.errors import SettingError
from wordvane.system.threads import usable_cores

_SECONDS_TO_ANSWER = 5


@dataclass(frozen=True)
class _Ours:
    cluster: str
    session: tuple[str, str] | None
    undo: contextlib.ExitStack


_ours: _Ours | None = None
_users = 0
_lock = threading.RLock()


@contextlib.contextmanager
def connection(cluster: str) -> Iterator[None]:
    """Be connected within the block. Calls inside it need not each connect and start workers anew.

    Ray ends a process whose cluster goes down, so the last block to end leaves the cluster, unless
    that is our own local one.
    """
    global _users
    with _lock:
        _connect(cluster)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users and _ours and _ours.cluster != "local":
                disconnect()


def _connect(cluster: str) -> None:
    global _ours
    if not isinstance(cluster, str) or not (cluster in ("local", "auto") or _parts(cluster)):
        raise SettingError(
            f"cluster must be local, auto or a Ray head's HOST:PORT, not {cluster!r}; "
            "run wordvane on one of the cluster's machines."
        )
    if (session := _session()) is not None:
        mine = _ours.cluster if _ours and _ours.session == session else None
        if cluster in (mine, session[0]) or (not mine and _is_meant_by(cluster)):
            return
        if _users or not mine:
            raise SettingError(
                f"This process is already connected to the Ray cluster at {session[0]}; "
                "give that as cluster, or leave it first."
            )
    disconnect()
    with contextlib.ExitStack() as undo:
        address = _start_local(undo) if cluster == "local" else cluster
        try:
            _join(address)
        except BaseException:
            ray.shutdown()
            raise
        _ours = _Ours(cluster, _session(), undo.pop_all())


def disconnect() -> None:
    """Leave the cluster that wordvane joined, and stop it if wordvane started it."""
    global _ours
    with _lock:
        if _ours is not None:
            ours, _ours = _ours, None
            with ours.undo:
                if ours.session == _session():
                    ray.shutdown()


def _forget() -> None:
    global _ours
    _ours = None


atexit.register(disconnect)
if hasattr(os, "register_at_fork"):  # a forked child must not stop its parent's cluster
    os.register_at_fork(after_in_child=_forget)


def _session() -> tuple[str, str] | None:
    if not ray.is_initialized():
        return None
    context = ray.get_runtime_context()
    return context.gcs_address, context.get_job_id()


def _parts(address: str) -> tuple[str, int] | None:
    host, port = ("://" not in address and parse_address(address)) or ("", "")
    return (host, int(port)) if host and port.isdecimal() and int(port) < 2**16 else None


def _is_meant_by(cluster: str) -> bool:
    """Of the user's own session."""
    hosts = {node["NodeManagerHostname"] for node in ray.nodes()}
    return cluster == "auto" or (cluster == "local" and hosts == {socket.gethostname()})


def _start_local(undo: contextlib.ExitStack) -> str:
    local = LocalCluster([usable_cores()])
    undo.callback(local.stop)
    undo.callback(reset_auth_token_state)
    for name, value in local.credentials.items():
        if name in os.environ:
            undo.callback(os.environ.__setitem__, name, os.environ[name])
        else:
            undo.callback(os.environ.pop, name, None)
        os.environ[name] = value
    return local.address


def _join(address: str) -> None:
    reset_auth_token_state()  # Ray keeps the first token that it reads
    try:
        if address == "auto":
            address = services.get_ray_address_from_environment("auto", None)
        if not (place := _parts(address)):
            raise ValueError("that is no HOST:PORT")
        socket.create_connection(place, _SECONDS_TO_ANSWER).close()  # Ray would try for minutes
        with (
            _keeping_sigterm(),
            # Otherwise Ray replaces a loopback address by the one from which it can reach 8.8.8.8.
            patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
            patch.object(ray_constants, "NUM_REDIS_GET_RETRIES", 1),
            # It would print Ray's notices among the results, on standard output.
            patch("ray._private.worker.listen_error_messages"),
        ):
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise SettingError(f"Cannot use the Ray cluster at {address}: {_why(error)}.") from error


def _why(error: BaseException) -> str:
    text = " ".join(str(error.__cause__ or error).split()).rstrip(".")
    if isinstance(error, ray.exceptions.AuthenticationError):
        return "the token is missing or wrong; set RAY_AUTH_MODE and RAY_AUTH_TOKEN as on its head"
    if "No node info" in text:
        return "this machine is no part of it; run wordvane on one that is"
    if "connect to GCS" in text:
        return "what answers there is no Ray head; check the port, which is usually 6379"
    if isinstance(error, OSError):
        return f"nothing answers ({error.strerror or text}); check the address, and that it is up"
    return text


@contextlib.contextmanager
def _keeping_sigterm() -> Iterator[None]:
    """`ray.init` replaces the program's handler."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if handler is not None and signal.getsignal(signal.SIGTERM) is not handler:
            signal.signal(signal.SIGTERM, handler)
