"""`check` and `run`."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from inflight.capture import capture
from inflight.results import Result, replay_all


def check(function: Callable[..., Any], /, *args: Any, chip: str | os.PathLike[str],
          options: Sequence[str] = (), **kwargs: Any) -> Result:
    """Checks each kernel that `function(*args, **kwargs)` launches, compiled for `chip`.

    No kernel runs. `options` are further words for the command line.
    """
    return replay_all("check", capture(function, args, kwargs, chip, options))


def run(function: Callable[..., Any], /, *args: Any, chip: str | os.PathLike[str],
        options: Sequence[str] = (), **kwargs: Any) -> Result:
    """The same as `check`, and times each kernel too."""
    return replay_all("run", capture(function, args, kwargs, chip, options))
