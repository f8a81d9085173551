"""Turns the Pallas kernels of a JAX function into launches."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import numpy as np

from inflight import jax_hooks, program
from inflight.errors import Error
from inflight.jax_values import Value, Walk, known
from inflight.launch import MOST_TABLE_BYTES, Launch, Uncomputed, data_option

# JAX's name for the chip that a config's description names.
DEVICE_KINDS = {"v4": "TPU v4", "v5e": "TPU v5 lite", "v5p": "TPU v5", "v6e": "TPU v6 lite",
                "7x": "TPU7x"}


def _device_kind(chip: str) -> str:
    description = program.settings(chip).get("description", "")
    for word, kind in DEVICE_KINDS.items():
        if re.search(rf"{word}\b", description):
            return kind
    raise Error(f"the description of {chip} names none of the TPUs {', '.join(DEVICE_KINDS)}")


def _bare_launch(module: jax_hooks.Module) -> Launch:
    options: list[tuple[str, ...]] = [("--outputs", str(module.outputs))]
    if module.devices > 1:
        options.append(("--devices", str(module.devices)))
    options += [("--alias", f"{one}={module.inputs + other}") for one, other in module.aliases]
    file = re.sub(r"\W", "_", module.name)[:80] + ".mlir"
    return Launch(module.name, {file: module.text.encode()},
                  options)


def _launch(module: jax_hooks.Module, kernel: jax_hooks.KernelEquation, operands: Sequence[Value],
            types: Sequence[Any]) -> Launch:
    launch = _bare_launch(module)
    bounds = []
    for bound in operands[:module.grid_bounds]:
        if not callable(bound):
            cause = bound or "depends on an array with no contents; pass its values"
            raise Error(f"a bound of the grid of {module.name} {cause}")
        bounds.append(str(int(bound())))
    if bounds:
        launch.options.append(("--grid", ",".join(bounds)))

    inputs = zip(kernel.operands, operands[module.grid_bounds:], types[module.grid_bounds:])
    for index, ((name, is_in_order), value, aval) in enumerate(inputs):
        if not jax.numpy.issubdtype(aval.dtype, np.integer) and aval.dtype != bool:
            continue
        if isinstance(value, Uncomputed):
            launch.notes.append(f"{name or index} {value}, so its values are taken to be unknown")
        elif value and is_in_order and 0 < aval.size * aval.dtype.itemsize <= MOST_TABLE_BYTES:
            table = np.asarray(value(), np.int32 if aval.dtype == bool else aval.dtype)
            launch.options.append(data_option(index, table.tobytes()))
    return launch


def capture_pallas(function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any],
                   chip: str) -> list[Launch]:
    # Arrays are traced. Anything else, such as a block size, reaches the function as it is.
    leaves, tree = jax.tree.flatten((tuple(args), dict(kwargs)))
    arrays = {place: leaf for place, leaf in enumerate(leaves)
              if isinstance(leaf, (jax.Array, np.ndarray, jax.ShapeDtypeStruct))}

    def with_arrays(*traced: Any) -> Any:
        given = dict(zip(arrays, traced))
        call_args, call_kwargs = tree.unflatten(given.get(*pair) for pair in enumerate(leaves))
        return function(*call_args, **call_kwargs)

    with jax_hooks.standing_in(_device_kind(chip), int(program.settings(chip)["units"])) as modules:
        traced = jax.jit(with_arrays).trace(*arrays.values())
        traced.lower(lowering_platforms=("tpu",))
    walk = Walk()
    walk.jaxpr(traced.jaxpr.jaxpr, traced.jaxpr.consts,
               [None if isinstance(leaf, jax.ShapeDtypeStruct) else known(leaf)
                for leaf in arrays.values()])

    by_key = {module.key: module for module in modules}
    launches = [_launch(by_key[kernel.key], kernel, operands, types)
                for kernel, operands, types in walk.calls if kernel.key in by_key]
    # JAX makes some kernels only as it lowers them, and their operands are not followed.
    followed = {kernel.key for kernel, _, _ in walk.calls}
    return launches + [_bare_launch(module) for module in modules if module.key not in followed]
