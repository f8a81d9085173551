"""All that touches Triton's private API. Tested with Triton 3.6."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import triton

from inflight import program
from inflight.errors import Error
from inflight.patches import patch, private_api

guard = functools.partial(private_api, "Triton", triton.__version__, "3.6")

with guard():
    from triton.backends.compiler import GPUTarget
    from triton.compiler.compiler import CompiledKernel
    from triton.compiler.errors import CompileTimeAssertionFailure
    from triton.runtime.autotuner import Autotuner
    from triton.runtime.driver import driver
    from triton.runtime.errors import OutOfResources, PTXASError

# What Triton's own autotuner passes over.
UNUSABLE_CONFIG = (CompileTimeAssertionFailure, OutOfResources, PTXASError)
# The stream, the function, two kinds of metadata and two hooks come before a kernel's arguments.
LAUNCHER_ARGUMENTS = 6
NVIDIA_CHIPS = {90: "h100", 100: "b200"}


@dataclass
class KernelCall:
    name: str
    # By extension.
    files: dict[str, Path]
    # In workgroups.
    grid: tuple[int, int, int]
    # Each with its name and its type, as in "*fp16" or "constexpr".
    arguments: list[tuple[str, Any, Any]]
    # For each tensor descriptor, whether the hardware takes it whole.
    has_tensor_maps: list[bool]
    is_candidate: bool


Listener = Callable[[KernelCall], None]


def _call_of(kernel: Any, grid: Sequence[int], values: Sequence[Any],
             is_candidate: bool) -> KernelCall:
    with guard():
        types = kernel.src.signature
        if len(values) != len(types):  # torch.compile may leave the constants out
            types = {name: kind for name, kind in types.items() if kind != "constexpr"}
        arguments = [(str(name), kind, value)
                     for (name, kind), value in zip(types.items(), values, strict=True)]
        files = {Path(name).suffix: Path(path) for name, path in kernel.metadata_group.items()}
        descriptors = getattr(kernel.metadata, "tensordesc_meta", None) or []
        maps = [meta is not None for meta in descriptors]
        x, y, z = map(int, grid)
        return KernelCall(kernel.name, files, (x * kernel.metadata.num_ctas, y, z), arguments, maps,
                          is_candidate)


class _StandInDriver:
    """Names a target, which is all that compiling needs."""

    def __init__(self, chip: str) -> None:
        settings = program.settings(chip)
        isa, lanes = settings.get("isa", ""), int(settings["unit.wave_size"])
        if not isa.startswith(("gfx", "sm_")):
            raise Error(f"Triton does not compile for {chip}")
        self.chip = chip
        self.target = (GPUTarget("hip", isa, lanes) if isa.startswith("gfx") else
                       GPUTarget("cuda", int(isa.removeprefix("sm_").rstrip("af")), lanes))
        properties = {"multiprocessor_count": int(settings["units"]), "warpSize": lanes}
        self.utils = SimpleNamespace(get_device_properties=lambda device: properties)

    def get_current_target(self) -> Any:
        return self.target

    def get_current_device(self) -> str:
        # A function keeps its compiled kernels by device. These must not pass for a real one's.
        return f"inflight:{self.target.arch}"

    def get_current_stream(self, device: Any = None) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        import torch
        return torch.device("cuda", 0)


def run_config(tuner: Any, config: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    if config.pre_hook is not None:
        config.pre_hook(dict(zip(tuner.arg_names, args)) | dict(kwargs) | config.all_kwargs())
    return tuner.fn.run(*args, **kwargs, **config.all_kwargs())


@contextlib.contextmanager
def standing_in(chip: str, listener: Listener) -> Iterator[None]:
    """Kernels are compiled for `chip`, and go to `listener` in place of a GPU."""
    is_tuning = False

    def launcher(kernel: Any) -> Callable[..., None]:
        return lambda x, y, z, *rest: listener(
            _call_of(kernel, (x, y, z), rest[LAUNCHER_ARGUMENTS:], is_tuning))

    # There is nothing to time, and the GPU could choose any config, so each one is launched.
    def run_every_config(tuner: Any, *args: Any, **kwargs: Any) -> Any:
        nonlocal is_tuning
        tuner.nargs = dict(zip(tuner.arg_names, args))
        configs = tuner.prune_configs(kwargs) if len(tuner.configs) > 1 else tuner.configs
        kernels = []
        is_tuning = True
        for config in configs:
            with contextlib.suppress(*UNUSABLE_CONFIG):
                kernels.append(run_config(tuner, config, args, kwargs))
        is_tuning = False
        tuner.best_config = configs[0]
        return kernels[0] if kernels else run_config(tuner, configs[0], args, kwargs)

    with contextlib.ExitStack() as stack:
        with guard():
            patch(stack, driver, _active=_StandInDriver(chip))
            patch(stack, CompiledKernel, run=property(launcher), _init_handles=lambda kernel: None)
            patch(stack, Autotuner, run=run_every_config)
        yield


@contextlib.contextmanager
def watching(listener: Listener) -> Iterator[None]:
    """Kernels go to `listener`, and then to the GPU as ever."""
    with contextlib.ExitStack() as stack:
        with guard():
            real_launcher = CompiledKernel.run.fget

            def launcher(kernel: Any) -> Callable[..., Any]:
                launch = real_launcher(kernel)

                def watched(x: int, y: int, z: int, *rest: Any) -> Any:
                    listener(_call_of(kernel, (x, y, z), rest[LAUNCHER_ARGUMENTS:], False))
                    return launch(x, y, z, *rest)
                return watched

            patch(stack, CompiledKernel, run=property(launcher))
        yield


def active_chip() -> str:
    """The chip that Triton compiles for now."""
    if isinstance(driver.active, _StandInDriver):
        return driver.active.chip
    arch = driver.active.get_current_target().arch
    if isinstance(arch, int) and arch not in NVIDIA_CHIPS:
        raise Error(f"there is no config for sm_{arch}; name the nearest chip")
    return str(NVIDIA_CHIPS.get(arch, arch))


def calling_autotuner() -> Any:
    """Triton does not tell a pruning function which kernel it is for."""
    frame = inspect.currentframe()
    while frame is not None and not isinstance(frame.f_locals.get("self"), Autotuner):
        frame = frame.f_back
    if frame is None:
        raise Error("this function is for the prune_configs_by of triton.autotune")
    return frame.f_locals["self"]
