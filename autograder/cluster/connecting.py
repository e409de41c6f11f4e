"""Reach a scheduler, with the TLS settings and the timeout of dask's own configuration."""

import logging
import os
import warnings
from typing import Any

import distributed

from autograder.errors import GraderError, InputError

_EXAMPLE = "tls://head-node:8786"


def connect(address: str) -> Any:
    scheme, _, place = address.rpartition("://")
    host, _, port = place.rpartition(":")
    if not host or not (port.isdecimal() and 0 < int(port) < 65536):
        raise InputError(f"{address!r} is not a scheduler's address. Write it like {_EXAMPLE}.")
    if not os.environ.get("AUTOGRADER_DEBUG"):  # we say what went wrong, and check what matters
        logging.disable()
        warnings.filterwarnings("ignore", module="distributed")
    client: Any = distributed.Client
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
