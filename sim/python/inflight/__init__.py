"""Check, time and autotune Triton, Gluon and Pallas kernels with no accelerator.

docs/python.md is the manual.
"""

from inflight.autotune import best_configs
from inflight.calls import check, run
from inflight.errors import Error
from inflight.results import Record, Report, Result
from inflight.sweeps import Sweep, sweep

__all__ = ["Error", "Record", "Report", "Result", "Sweep", "best_configs", "check", "run", "sweep"]
