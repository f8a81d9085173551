"""The hardware's rules. They are stated again here, so that a mistake in configs/ shows."""

from pathlib import Path

from .program import Chip, Operation

# CDNA5 ISA guide 5.7.1, 10.8 and 10.11.1.
GFX1250 = Chip("gfx1250", groups_are="workgroup", operations={
    "alu": Operation("issue vector"),
    "load": Operation("load", "load", "loads", {"global": "plain"}),
    "store": Operation("store", "store", "stores", {"global": "plain"}),
    "scalar_load": Operation("access.scalar_load", "km"),
    "ds": Operation("access.ds", "ds", "ds", {"lds": "ds"}),
    "async_load": Operation("copy.async", "async", "async loads", {"global": "async"}),
    "async_store": Operation("copy.async", "async", "async stores", {"global": "async"}),
    "tensor": Operation("copy.tensor", "tensor", "tensor"),
    # Not this chip's, but NVIDIA's bulk copy (PTX ISA, mbarrier): only its barrier completes it.
    "bulk": Operation("access.bulk"),
}, config=Path(__file__).with_name("with_bulk_copy.yaml"))

# CDNA3 ISA guide 4.4.
GFX942 = Chip("gfx942", groups_are="workgroup", operations={
    "alu": Operation("issue vector"),
    "load": Operation("load", "vm", "vector", {"global": "plain", "register": "load"}),
    "store": Operation("store", "vm", "vector", {"global": "plain"}),
    "flat": Operation("access.flat", "vm", None, {"global": "plain"}),
    "scalar_load": Operation("access.scalar_load", "lgkm", None, {"global": "scalar"}),
    "ds": Operation("access.ds", "lgkm", "ds", {"lds": "ds"}),
    "async_load": Operation("copy.async", "vm", "vector", {"global": "plain", "lds": "copy"}),
})

# PTX ISA: cp.async, cp.async.bulk, and the async proxy.
H100 = Chip("h100", groups_are="workgroup", counts_groups=True, operations={
    "shared_load": Operation("access.shared_load"),
    "shared_store": Operation("access.shared_store", proxy="generic"),
    "async_load": Operation("access.async_load", "async"),
    "async_store": Operation("access.async_store", "bulk", proxy="async"),
})

# The Pallas guides: loads and stores are synchronous, and DMAs keep no order.
TPU = Chip("tpu-v5e", groups_are="device", operations={
    "ds": Operation("access.ds"),
    "dma": Operation("copy.async"),
})
