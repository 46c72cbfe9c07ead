"""Serves the explorer on this computer only."""

import errno
import os
import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from lab.core.errors import InputError

HOST = "127.0.0.1"
USUAL_PORT = 8765


def listen(port: int | None) -> socket.socket:
    """A listening socket. With no port given: the usual one, or else any that is free."""
    if port is None:
        with suppress(InputError):
            return listen(USUAL_PORT)
    try:
        listener = socket.create_server((HOST, port or 0))
    except OSError as error:
        # os.strerror does not know Windows' socket errors, but the exception has their text.
        system_words = str(error.strerror).partition(" (while")[0]
        cause = "another program is using it" if error.errno == errno.EADDRINUSE else system_words
        raise InputError(f"Cannot listen on port {port}: {cause}. Choose another --port.") from None
    # Connections inherit this. Without it, each answer to a drag waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(app: FastAPI, listener: socket.socket) -> None:
    """Answer requests until Ctrl+C."""
    # Worker processes must not import a student's random.py from the current folder.
    os.environ["PYTHONSAFEPATH"] = "1"
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
