"""All that touches JAX's private API. Tested with JAX 0.10.2."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import jax

from inflight.patches import patch, private_api

guard = functools.partial(private_api, "JAX", jax.__version__, "0.10.2")

with guard():
    from jax._src import core, source_info_util
    from jax._src.lib.mlir import ir, passmanager
    from jax._src.pallas.mosaic import lowering, pallas_call_registration, tpu_info

    source_info_util.register_exclusion(os.path.dirname(__file__))
    Literal = core.Literal


@dataclass
class Module:
    """A kernel as Mosaic gets it."""

    name: str
    text: str
    # The identity of the jaxpr that it was lowered from.
    key: int
    devices: int
    grid_bounds: int
    inputs: int
    outputs: int
    # Pairs of an input and an output.
    aliases: Sequence[tuple[int, int]]


@dataclass
class KernelEquation:
    name: str
    key: int
    # For each operand after the grid's bounds, its name, and whether its blocks follow one another
    # in memory.
    operands: list[tuple[str, bool]]


def kernel_equation(equation: Any) -> KernelEquation | None:
    if equation.primitive.name not in ("pallas_call", "mpmd_map"):
        return None
    with guard():
        params = equation.params
        jaxpr = params["jaxpr"] if "jaxpr" in params else params["jaxprs"][0]
        in_order = [True] * len(equation.invars)
        if mapping := params.get("grid_mapping"):
            in_order = [True] * mapping.num_index_operands + [
                tuple(getattr(side, "block_size", 1) for side in block.block_shape[1:])
                == block.array_aval.shape[1:] for block in mapping.block_mappings]
        names = jaxpr.debug_info.safe_arg_names(len(jaxpr.invars))
        return KernelEquation(params.get("name") or jaxpr.debug_info.func_name, id(jaxpr),
                              list(zip(names, in_order)))


def inner_jaxprs(equation: Any) -> list[tuple[Any, Sequence[Any]]]:
    """Each with its constants."""
    values = [item for value in equation.params.values()
              for item in (value if isinstance(value, (tuple, list)) else [value])]
    return [(getattr(value, "jaxpr", value), getattr(value, "consts", ()))
            for value in values if isinstance(value, (core.Jaxpr, core.ClosedJaxpr))]


def evaluate(equation: Any, operands: Sequence[Any]) -> Sequence[Any]:
    with guard():
        params = equation.primitive.get_bind_params(equation.params)
    results = equation.primitive.bind(*operands, **params)
    return list(results) if equation.primitive.multiple_results else [results]


def _text_of(module: Any, jaxprs: Sequence[Any]) -> str:
    """As debug=True prints it, but with source lines and the names of the buffers."""
    with module.context:
        functions = [function for function in module.body.operations
                     if "dimension_semantics" in function.attributes]
        for function, jaxpr in zip(functions, jaxprs):
            names = jaxpr.debug_info.safe_arg_names(len(jaxpr.invars))
            for argument, name in zip(reversed(list(function.arguments)), reversed(names)):
                if name:
                    argument.set_location(ir.Location.name(name))
        passmanager.PassManager.parse("builtin.module(canonicalize)").run(module.operation)
        return str(module.operation.get_asm(enable_debug_info=True))


@contextlib.contextmanager
def standing_in(device_kind: str, cores: int) -> Iterator[list[Module]]:
    """Yields the modules that have been lowered for that chip so far."""
    modules: list[Module] = []
    jaxprs: list[Any] = []

    def noting_jaxpr(lower: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(context: Any, target: Any, jaxpr: Any, *args: Any, **kwargs: Any) -> Any:
            jaxprs.append(jaxpr)
            return lower(context, target, jaxpr, *args, **kwargs)
        return wrapper

    def take_down(context: Any, *operands: Any, **given: Any) -> Any:
        with guard():
            bounds = given["num_dynamic_grid_bounds"]
            modules.append(Module(
                given["name"], _text_of(given["mosaic_module"], jaxprs), id(jaxprs[0]),
                given["jax_mesh"].size if given["jax_mesh"] is not None else 1, bounds,
                len(operands) - bounds, len(given["out_avals"]), given["input_output_aliases"]))
        jaxprs.clear()
        return to_custom_call(context, *operands, **given)

    with contextlib.ExitStack() as stack:
        with guard():
            to_custom_call = pallas_call_registration._lower_to_custom_call
            patch(stack, pallas_call_registration, _lower_to_custom_call=take_down)
            for name in "lower_jaxpr_to_pipelined_module", "lower_jaxpr_into_unpipelined_module":
                patch(stack, lowering, **{name: noting_jaxpr(getattr(lowering, name))})
            # A shard_map replaces the mesh that would name the chip.
            patch(stack, tpu_info, get_device_kind=lambda: device_kind,
                  get_num_device_cores=lambda: cores)
            # What JAX has traced for one chip must not serve for another.
            jax.clear_caches()
            stack.callback(jax.clear_caches)
        yield modules
