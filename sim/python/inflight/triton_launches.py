"""Turns calls of Triton kernels into launches."""

import contextlib
import struct
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from inflight import triton_hooks
from inflight.errors import Error
from inflight.launch import Launch, Uncomputed, data_option
from inflight.triton_stores import written_parameters

if TYPE_CHECKING:
    from inflight.torch_hooks import Tensors

# The code comes first.
EXTENSIONS = [".amdgcn", ".ptx", ".json", ".ttir", ".ttgir", ".cubin"]
FLOAT_FORMATS = {"fp32": "<f", "fp64": "<d"}


def _parameters(call: triton_hooks.KernelCall) -> Iterator[tuple[str, str, Any]]:
    """Those of the compiled code, as Triton's launcher spreads tuples and descriptors out."""
    has_maps = iter(call.has_tensor_maps)

    def spread(name: str, kind: Any, value: Any) -> Iterator[tuple[str, str, Any]]:
        if isinstance(kind, tuple):
            for part in zip(kind, value):
                yield from spread(name, *part)
        elif kind.startswith("tensordesc"):
            sizes = [(name, "i64", size) for size in (*value.shape, *value.strides)]
            if next(has_maps, False):
                yield name, "tensordesc", value.base
            else:
                yield from [(name, "*", value.base), *sizes, (name, "i1", value.padding == "nan")]
            yield from sizes
        elif kind != "constexpr":
            yield name, kind, value

    for argument in call.arguments:
        yield from spread(*argument)


def launch_of(call: triton_hooks.KernelCall, tensors: "Tensors") -> Launch:
    paths = [call.files[extension] for extension in EXTENSIONS if extension in call.files]
    launch = Launch(call.name, {path.name: path.read_bytes() for path in paths},
                    [("--grid", ",".join(map(str, call.grid)))], is_candidate=call.is_candidate)
    # By the kind of parameter and the storage, each parameter's offset and index.
    sharers: dict[tuple[bool, int], list[tuple[int, int]]] = {}
    for index, (name, kind, value) in enumerate(_parameters(call)):
        if isinstance(value, (int, float)) and not kind.startswith("*"):
            if kind in FLOAT_FORMATS:
                packed = struct.pack(FLOAT_FORMATS[kind], value)
                bits = int.from_bytes(packed, "little", signed=True)
                launch.options.append(("--arg", f"{index}={bits:#x}"))
            elif kind[0] in "iu":
                launch.options.append(("--arg", f"{index}={int(value)}"))
        elif (place := tensors.place_of(value)) is not None:
            sharers.setdefault((kind == "tensordesc", place[0]), []).append((place[1], index))
            contents = None if kind == "tensordesc" else tensors.contents_of(value)
            if isinstance(contents, Uncomputed) and contents.kernel != call.name:
                launch.notes.append(f"{name} {contents}, so its values are taken to be unknown")
            elif isinstance(contents, bytes):
                launch.options.append(data_option(index, contents))
    for (are_maps, _), places in sharers.items():
        (start, first), *others = sorted(places)
        for offset, index in others:
            if offset == start or not are_maps:
                distance = f"+{offset - start}" if offset > start else ""
                launch.options.append(("--alias", f"{index}={first}{distance}"))
    return launch


def capture_triton(function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any],
                   chip: str) -> list[Launch]:
    if "torch" not in sys.modules:
        raise Error("Triton kernels take PyTorch's tensors, and torch has not been imported")
    from inflight import torch_hooks
    launches: list[Launch] = []

    def take_down(call: triton_hooks.KernelCall) -> None:
        if 0 in call.grid:
            return
        launches.append(launch_of(call, tensors))
        ir = call.files.get(".ttir") or call.files[".ttgir"]
        written = written_parameters(ir.read_text(encoding="utf-8"), call.name)
        for index, (_, _, value) in enumerate(_parameters(call)):
            if index in written:
                tensors.forget(value, Uncomputed(call.name))

    with contextlib.ExitStack() as stack:
        tensors = stack.enter_context(torch_hooks.standing_in(chip, [*args, *kwargs.values()]))
        stack.enter_context(triton_hooks.standing_in(chip, take_down))
        function(*args, **kwargs)
    return launches
