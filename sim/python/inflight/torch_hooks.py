"""All that touches PyTorch's private API. Tested with PyTorch 2.9 to 2.11."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

import torch

from inflight import program
from inflight.errors import Error
from inflight.launch import MOST_TABLE_BYTES, Uncomputed
from inflight.patches import patch, private_api

guard = functools.partial(private_api, "PyTorch", torch.__version__, "2.9 to 2.11")

with guard():
    from torch._C import DisableTorchFunction
    from torch.overrides import TorchFunctionMode
    from torch.utils._pytree import tree_leaves

GPU = torch.device("cuda", 0)
# These hand a tensor's values to Python.
READS = {"item", "tolist", "numpy", "__bool__", "__int__", "__index__", "__float__"}
UNINITIALISED = {"empty", "empty_like", "empty_strided", "new_empty", "new_empty_strided"}
# These take no more than the shape of the tensor that they are given.
SHAPED_LIKE = {"zeros_like", "ones_like", "full_like", "new_zeros", "new_ones", "new_full"}


def _is_integer(tensor: Any) -> bool:
    return not (tensor.dtype.is_floating_point or tensor.dtype.is_complex)


def _is_gpu(device: Any) -> bool:
    return isinstance(device, (str, torch.device)) and str(device).startswith("cuda")


class Tensors:
    """Tells where tensors lie and, as far as that is known, what they hold."""

    def __init__(self) -> None:
        # By storage. Each keeps its tensor, so that the address is not used again.
        self._unknown: dict[int, tuple[Any, Uncomputed | None]] = {}

    def place_of(self, value: Any) -> tuple[int, int] | None:
        """A tensor's storage, and its offset in bytes."""
        value = getattr(value, "base", value)  # as triton.reinterpret wraps it
        if not isinstance(value, torch.Tensor) or value.layout != torch.strided:
            return None
        with DisableTorchFunction(), guard():
            return value.untyped_storage()._cdata, value.storage_offset() * value.element_size()

    def forget(self, value: Any, why: Uncomputed | None) -> None:
        if place := self.place_of(value):
            self._unknown[place[0]] = value, why

    def lacks(self, value: Any) -> tuple[Any, Uncomputed | None] | None:
        place = self.place_of(value)
        return self._unknown.get(place[0]) if place else None

    def contents_of(self, value: Any) -> bytes | Uncomputed | None:
        """The bytes of a small integer tensor, from its first element to its last."""
        with DisableTorchFunction():
            if not isinstance(value, torch.Tensor) or not _is_integer(value):
                return None
            if lack := self.lacks(value):
                return lack[1]
            span = 1 + sum((size - 1) * step for size, step in zip(value.shape, value.stride()))
            is_large = span * value.element_size() > MOST_TABLE_BYTES
            if value.is_meta or value.numel() == 0 or is_large:
                return None
            # To copy from the GPU would spoil a graph that is being recorded.
            if value.is_cuda and torch.cuda.is_current_stream_capturing():
                return None
            return bytes(value.as_strided([span], [1]).cpu().view(torch.uint8).tolist())


class _Mode(TorchFunctionMode):  # type: ignore[misc]
    """Follows what kernels would have computed. With no GPU, tensors also pass for a GPU's."""

    def __init__(self, tensors: Tensors, pretends: bool, uses_meta: bool) -> None:
        super().__init__()
        self.tensors = tensors
        self.pretends = pretends
        self.uses_meta = uses_meta

    def __torch_function__(self, function: Any, types: Any, args: Sequence[Any] = (),
                           kwargs: dict[str, Any] | None = None) -> Any:
        kwargs = kwargs or {}
        name = getattr(function, "__name__", "")
        lacks = list(filter(None, map(self.tensors.lacks, tree_leaves((args, kwargs)))))
        why = next((why for _, why in lacks if why), None)
        if why and name in READS:
            raise Error(f"the function reads a value that {why}; "
                        "check the later kernels on their own, with that value as an argument")
        result = (self._on_no_gpu(function, args, kwargs) if self.pretends
                  else function(*args, **kwargs))
        if name in UNINITIALISED:
            self.tensors.forget(result, None)
        elif lacks and name not in SHAPED_LIKE:
            for value in tree_leaves(args[0] if name == "__setitem__" else result):
                self.tensors.forget(value, why)
        return result

    def _on_no_gpu(self, function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        if function == torch.Tensor.device.__get__:
            return GPU
        if function == torch.Tensor.is_cuda.__get__:
            return True
        if function is torch.Tensor.cuda:
            return args[0]
        if function is torch.Tensor.to:
            own = args[0].device
            return function(*(own if _is_gpu(value) else value for value in args),
                            **{key: own if _is_gpu(value) else value
                               for key, value in kwargs.items()})
        if not _is_gpu(kwargs.get("device")):
            return function(*args, **kwargs)
        # Integers may be tables, and need their contents.
        on_meta = kwargs | {"device": "meta"}
        if self.uses_meta and not _is_integer(made := function(*args, **on_meta)):
            return made
        return function(*args, **kwargs | {"device": "cpu"})


def _answers_for(chip: str) -> dict[str, Callable[..., Any]]:
    """What wrappers commonly ask of torch.cuda."""
    settings = program.settings(chip)
    digits = settings["isa"].removeprefix("gfx").removeprefix("sm_").rstrip("af")
    version = digits[:-1] if settings["isa"].startswith("gfx") else digits
    properties = SimpleNamespace(
        name=settings.get("description", chip), multi_processor_count=int(settings["units"]),
        major=int(version[:-1]), minor=int(version[-1]), gcnArchName=settings["isa"],
        warp_size=int(settings["unit.wave_size"]))
    return {"get_device_properties": lambda device=None: properties,
            "get_device_capability": lambda device=None: (properties.major, properties.minor),
            "get_device_name": lambda device=None: properties.name}


@contextlib.contextmanager
def standing_in(chip: str, arguments: Sequence[Any]) -> Iterator[Tensors]:
    tensors = Tensors()
    with contextlib.ExitStack() as stack:
        with guard():
            pretends = not torch.backends.cuda.is_built() or torch._C._cuda_getDeviceCount() == 0
            patch(stack, torch.cuda, **_answers_for(chip))
            if pretends:
                patch(stack, torch.cuda, is_available=lambda: True, current_device=lambda: 0,
                      synchronize=lambda device=None: None, device=contextlib.nullcontext,
                      set_device=lambda device: None)
        uses_meta = any(getattr(value, "is_meta", False) for value in tree_leaves(arguments))
        stack.enter_context(_Mode(tensors, pretends, uses_meta))
        yield tensors


def route_compiled_kernels_through_triton() -> None:
    """torch.compile has a launcher of its own, unless told otherwise before its first use."""
    for launcher in "CUDA", "TRITON":
        os.environ[f"TORCHINDUCTOR_USE_STATIC_{launcher}_LAUNCHER"] = "0"
