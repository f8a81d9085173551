"""Replaces parts of a framework for a while."""

import contextlib
from collections.abc import Iterator
from typing import Any
from unittest import mock

from inflight.errors import Error


@contextlib.contextmanager
def private_api(framework: str, version: str, tested: str) -> Iterator[None]:
    """Blames a new release for whatever is missing from the framework within this block."""
    try:
        yield
    except (ImportError, AttributeError, TypeError, KeyError) as error:
        raise Error(f"{framework} {version} has changed what inflight relies on ({error}); "
                    f"it is tested with {framework} {tested}") from error


def patch(stack: contextlib.ExitStack, owner: Any, **replacements: Any) -> None:
    """Until `stack` closes. Raises AttributeError for a name that `owner` lacks."""
    for name, replacement in replacements.items():
        stack.enter_context(mock.patch.object(owner, name, replacement))
