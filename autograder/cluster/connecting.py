"""Reach a scheduler, with the TLS settings and the timeout of dask's own configuration."""

import logging
import os
import warnings
from typing import Any

import dask.config
import distributed

from autograder.errors import GraderError, InputError

_EXAMPLE = "tls://head-node:8786"


class _Client(distributed.Client):
    def __del__(self) -> None:
        """dask's own prints a traceback at exit, for a client that could not connect."""


def connect(address: str) -> Any:
    scheme, _, place = address.rpartition("://")
    host, _, port = place.rpartition(":")
    if not host or not (port.isdecimal() and 0 < int(port) < 65536):
        raise InputError(f"{address!r} is not a scheduler's address. Write it like {_EXAMPLE}.")
    if not os.environ.get("AUTOGRADER_DEBUG"):  # we say what went wrong, and check what matters
        logging.disable()
        warnings.filterwarnings("ignore", module="distributed")
    # Otherwise dask keeps its last thousand messages, each with a submission in it.
    dask.config.set({"distributed.admin.low-level-log-length": 0})
    client: Any = _Client
    try:
        return client(address, set_as_default=False)
    except Exception as error:
        cause = error.__cause__ or error
        advice = (
            "that dask's configuration (distributed.comm.tls) names this cluster's certificates"
            if scheme == "tls"
            else "whether it needs tls://"
        )
        raise GraderError(
            f"Cannot reach a scheduler at {address} ({cause or type(cause).__name__}). "
            f"Check the address, that the scheduler is running, and {advice}."
        ) from None
