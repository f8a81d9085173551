"""Finds the operands of each kernel in a jaxpr, as far as the caller's arrays decide them."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from inflight import jax_hooks
from inflight.launch import Uncomputed

# A value is computed only if a kernel needs it as a table. None is one that is not known.
Value = Callable[[], Any] | Uncomputed | None
CALLS = {"jit", "pjit", "closed_call", "core_call", "remat2", "checkpoint", "custom_jvp_call",
         "custom_vjp_call"}


def known(array: Any) -> Value:
    return lambda: array


def _launches_kernel(equation: Any) -> bool:
    return jax_hooks.kernel_equation(equation) is not None or any(
        _launches_kernel(inner) for jaxpr, _ in jax_hooks.inner_jaxprs(equation)
        for inner in jaxpr.eqns)


def _first_uncomputed(values: Sequence[Value]) -> Uncomputed | None:
    return next((value for value in values if isinstance(value, Uncomputed)), None)


def _inner_operands(equation: Any, operands: Sequence[Value]) -> Iterator[Sequence[Value]]:
    """For each inner jaxpr, those of its first operands that are the same every time it runs."""
    name, params = equation.primitive.name, equation.params
    if name == "cond":
        yield from [operands[1:]] * len(params["branches"])
    elif name == "scan":
        yield operands[:params["num_consts"]]
    elif name == "shard_map":
        yield [None if any(spec) else value for value, spec in zip(operands, params["in_specs"])]
    elif name in CALLS:
        yield operands


class Walk:
    def __init__(self) -> None:
        self.calls: list[tuple[jax_hooks.KernelEquation, list[Value], list[Any]]] = []

    def jaxpr(self, jaxpr: Any, constants: Sequence[Any], operands: Sequence[Value]) -> list[Value]:
        values: dict[Any, Value] = dict(zip(jaxpr.constvars, map(known, constants)))
        values.update(zip(jaxpr.invars, operands))

        def read(atom: Any) -> Value:
            return known(atom.val) if isinstance(atom, jax_hooks.Literal) else values.get(atom)

        for equation in jaxpr.eqns:
            inputs = [read(atom) for atom in equation.invars]
            values.update(zip(equation.outvars, self.equation(equation, inputs)))
        return [read(atom) for atom in jaxpr.outvars]

    def equation(self, equation: Any, operands: list[Value]) -> Sequence[Value]:
        count = len(equation.outvars)
        if kernel := jax_hooks.kernel_equation(equation):
            self.calls.append((kernel, operands, [atom.aval for atom in equation.invars]))
            return [Uncomputed(kernel.name)] * count
        is_call = equation.primitive.name in CALLS
        if is_call or _launches_kernel(equation):
            fixed = _inner_operands(equation, operands)
            results = [self.jaxpr(jaxpr, constants, next(fixed, []))
                       for jaxpr, constants in jax_hooks.inner_jaxprs(equation)]
            return results[0] if is_call else [_first_uncomputed(sum(results, []))] * count
        thunks = [value for value in operands if callable(value)]
        if len(thunks) < len(operands) or equation.effects or "axis" in equation.primitive.name:
            return [_first_uncomputed(operands)] * count

        @functools.cache
        def computed() -> Sequence[Any]:
            return jax_hooks.evaluate(equation, [thunk() for thunk in thunks])

        def output(index: int) -> Any:
            return computed()[index]

        return [functools.partial(output, index) for index in range(count)]
