"""Prunes the configs of `triton.autotune`."""

import math
import operator
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from inflight.capture import capture
from inflight.errors import Error
from inflight.launch import Launch
from inflight.results import Report, replay_each


def best_configs(count: int, chip: str | os.PathLike[str] | None = None,
                 options: Sequence[str] = ()) -> Callable[..., list[Any]]:
    """A function for `prune_configs_by={"early_config_prune": ...}`.

    It drops the configs that have a hazard or do not fit, and keeps the `count` fastest of the
    rest, fastest first. `chip` is by default the one that Triton is compiling for.
    """
    if count < 1:
        raise Error("best_configs must keep at least one config")

    def prune(configs: Sequence[Any], named_args: Mapping[str, Any], **kwargs: Any) -> list[Any]:
        from inflight import triton_hooks
        tuner = triton_hooks.calling_autotuner()
        target = chip or triton_hooks.active_chip()
        candidates: list[tuple[Any, Launch]] = []
        for config in configs:
            def launch_config(*args: Any, config: Any = config) -> None:
                triton_hooks.run_config(tuner, config, args, kwargs | {"warmup": False})
            try:
                launches = capture(launch_config, list(named_args.values()), {}, target, options)
            except triton_hooks.UNUSABLE_CONFIG:
                continue
            launches[0].is_candidate = True
            candidates.append((config, launches[0]))

        reports = replay_each("run", [launch for _, launch in candidates])
        times = [(report.get("kernel_seconds", math.inf), config)
                 for (config, _), report in zip(candidates, reports)
                 if isinstance(report, Report) and report.verdict in ("clean", "incomplete")]
        if not times:
            first = f"; of the first, inflight says:\n{reports[0]}" if reports else ""
            raise Error(f"no config compiles, fits and is free of hazards{first}")
        return [config for _, config in sorted(times, key=operator.itemgetter(0))[:count]]

    return prune
