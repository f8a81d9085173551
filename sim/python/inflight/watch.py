"""Takes down the Triton kernels that really run on this machine's GPU."""

import contextlib
from collections.abc import Iterator
from typing import Any

from inflight.errors import Error
from inflight.launch import Launch


@contextlib.contextmanager
def watch(chip: str | None = None) -> Iterator[dict[Any, Launch]]:
    """Yields the distinct launches so far, which grow as kernels run."""
    try:
        from inflight import torch_hooks, triton_hooks, triton_launches
    except ModuleNotFoundError as error:
        raise Error(f"watching launches needs Triton and PyTorch: {error}") from error
    torch_hooks.route_compiled_kernels_through_triton()
    launches: dict[Any, Launch] = {}

    def take_down(call: triton_hooks.KernelCall) -> None:
        if 0 not in call.grid:
            launch = triton_launches.launch_of(call, torch_hooks.Tensors())
            launch.options.insert(0, ("--config", chip or triton_hooks.active_chip()))
            launches.setdefault(launch.identity(), launch)

    with triton_hooks.watching(take_down):
        yield launches
