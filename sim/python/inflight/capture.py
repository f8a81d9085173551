"""Calls the user's function, and takes down its launches in place of running them."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from inflight import program
from inflight.errors import Error
from inflight.launch import Launch, distinct


def config_name(chip: str | os.PathLike[str]) -> str:
    """The program runs in another folder, so a file needs its whole path."""
    return os.path.abspath(chip) if os.path.isfile(chip) else os.fspath(chip)


def capture(function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any],
            chip: str | os.PathLike[str], options: Sequence[str] = ()) -> list[Launch]:
    if not callable(function):
        raise Error(f"expected a function that launches kernels, not {type(function).__name__}")
    if isinstance(options, str):
        raise Error('options are a list of words, such as ["--set", "memory.latency=800"]')
    name = config_name(chip)
    is_tpu = program.settings(name).get("isa") == "mosaic"
    framework = "jax" if is_tpu else "triton"
    if framework not in sys.modules:
        raise Error(f"kernels for {chip} come from {framework}, which has not been imported")

    # Each of these imports its framework.
    if is_tpu:
        from inflight.pallas_launches import capture_pallas
        launches = capture_pallas(function, args, kwargs, name)
    else:
        from inflight.triton_launches import capture_triton
        launches = capture_triton(function, args, kwargs, name)
    if not launches:
        kind = "Pallas TPU" if is_tpu else "Triton or Gluon"
        raise Error(f"{getattr(function, '__name__', 'the function')} launched no {kind} kernel")
    for launch in launches:
        launch.options.insert(0, ("--config", name))
        launch.add_options(options)
    return distinct(launches)
