"""Passes JSON through the C ABI."""

import ctypes
import functools
import json
import os
import sys
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

_FILE_NAMES = {"win32": "session_delete.dll", "darwin": "libsession_delete.dylib"}


@functools.cache
def _load() -> ctypes.CDLL:
    # CDLL, unlike PyDLL, lets other threads run during a call.
    library = ctypes.CDLL(str(Path(__file__).with_name(_FILE_NAMES.get(sys.platform, "libsession_delete.so"))))
    library.session_delete.argtypes = [ctypes.c_char_p]
    # With c_char_p, ctypes would copy the reply and lose the pointer that has to be freed.
    library.session_delete.restype = ctypes.c_void_p
    library.session_delete_free.argtypes = [ctypes.c_void_p]
    library.session_delete_free.restype = None
    return library


def _send(request: str) -> Any:
    library = _load()
    reply = library.session_delete(request.encode())
    try:
        return json.loads(ctypes.string_at(reply))
    finally:
        library.session_delete_free(reply)


def _jsonable(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, datetime):
        return (value.astimezone(UTC) - datetime.fromtimestamp(0, UTC)) // timedelta(milliseconds=1)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"JSON cannot hold a value of type {type(value).__name__}")


def refuse(op: object, cause: object) -> Any:
    """Refuses what cannot be put into JSON. The library's own refusal gives the reply its operation's shape."""
    refusal = _send(json.dumps({"op": op if isinstance(op, str) else "delete", "host": None}))
    return {**refusal, "message": f"The request is not valid: {cause}."}


def run(request: Mapping[str, object]) -> Any:
    try:
        text = json.dumps(request, default=_jsonable)
    except (TypeError, ValueError, RecursionError, OverflowError, OSError) as error:
        return refuse(request.get("op") if isinstance(request, Mapping) else None, error)
    return _send(text)
