"""The `viaHost` exchange: the library names the gateway calls, we make them, and the library finishes."""

import contextlib
import inspect
import threading
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from ._library import refuse, run
from .wire import HostCall

Rpc: TypeAlias = Callable[[str, dict[str, Any]], object]

DEFAULT_TIMEOUT = 20.0


def _attempt(rpc: Rpc, call: HostCall, timeout: float) -> None:
    """Whatever the gateway does or fails to do, the library's second pass reads the disk and finishes the job."""

    def make_call() -> None:
        with contextlib.suppress(Exception):
            rpc(call["method"], call["params"])

    # A blocked function cannot be interrupted, only left behind. As a daemon it does not hold up the exit.
    thread = threading.Thread(target=make_call, name="session-delete-rpc", daemon=True)
    thread.start()
    thread.join(min(timeout, threading.TIMEOUT_MAX))


def delete_via_gateway(request: Mapping[str, object], rpc: Rpc, timeout: float) -> Any:
    if not callable(rpc) or inspect.iscoroutinefunction(rpc):
        return refuse("delete", "`rpc` must be a function that blocks until the gateway answers, not a coroutine")
    if not isinstance(timeout, int | float) or not timeout > 0:
        return refuse("delete", "`rpc_timeout` is not a positive number")

    reply = run({**request, "viaHost": "available"})
    if reply.get("calls"):
        for call in reply["calls"]:
            _attempt(rpc, call, timeout)
        reply = run({**request, "viaHost": "done"})
    for call in reply.get("afterCalls", []):
        _attempt(rpc, call, timeout)
    return reply
