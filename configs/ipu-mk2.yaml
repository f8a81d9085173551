# Keys are explained in docs/configs.md, and the model in docs/tiles.md. Times are tile cycles.
# A workgroup is a tile, and its one wave is the tile's supervisor. poplibs' figures are those of
# its planner, not measurements, so they count as estimates.
version: 1
description: Graphcore Colossus Mk2 IPU (GC200)
validated: false

clock: {value: 1.325 GHz, estimated: secondary sources}
units: {value: 1472, published: "Graphcore, Designing the Colossus Mk2 IPU"}

unit:
  simds: {value: 1, derived: the workers share one pipeline}
  wave_size: {value: 1, derived: a tile runs one program}
  waves_per_simd: {value: 1, derived: a tile runs one program}
  max_workgroups: {value: 1, derived: a tile runs one program}
  max_workgroup_waves: {value: 1, derived: a tile runs one program}
  vector_registers: {value: 1024, estimated: never the limit}
  issue_width: {value: 1, published: "UoB-HPC/ipu-hpc-cookbook: a worker a cycle"}
  branch_latency: {value: 0, estimated: hidden by the workers' turns}

pipes:
  control:
    cycles: {value: 1, estimated: one instruction a cycle}
    latency: {value: 1, estimated: hidden by the workers' turns}
  scalar:
    cycles: {value: 1, estimated: one instruction a cycle}
    latency: {value: 1, estimated: hidden by the workers' turns}
  vector:
    cycles: {value: 1, estimated: one instruction a cycle}
    latency: {value: 1, estimated: hidden by the workers' turns}
    flops:
      f32: {value: 4, estimated: two FMAs a cycle}
  matrix:
    cycles: {value: 1, estimated: one instruction a cycle}
    latency: {value: 1, estimated: hidden by the workers' turns}
    flops:
      f16: {value: 128, estimated: a peak of 250 TFLOP/s}
      f32: {value: 32, estimated: a quarter of that}

scratchpads:
  sram:
    size: {value: 624 KiB, derived: Graphcore's 900 MiB or so over the tiles}
    banks: {value: 4, estimated: 16 bytes a cycle}
    bank_width: {value: 4, estimated: a word}

# The hardware has no such counter, since the compiler times every transfer. `sync` waits on it.
counters:
  exchange: {max: {value: 65535, estimated: never the limit}}

engines:
  ds:
    count: {value: 1, derived: the workers' loads and stores}
    queue_depth: {value: 6, derived: one for each worker}
    bandwidth: {value: 16, estimated: that of SRAM}
    latency: {value: 0, estimated: hidden by the workers' turns}
  exchange:
    count: {value: 1, estimated: one port a tile}
    queue_depth: {value: 65535, estimated: never the limit}
    bandwidth: {value: 4, derived: the quoted 8 TB/s over the tiles and the clock}
    latency: {value: 0, estimated: counted in the link's}

operations:
  ds: {engine: ds}
  async_load: {engine: exchange, counter: exchange, order: exchange}
  async_store: {engine: exchange, counter: exchange, order: exchange}

# Worker cycles for 32-bit elements and unsorted indices.
scatter:
  workers: {value: 6, published: UoB-HPC/ipu-hpc-cookbook}
  costs:
    set:
      setup: {value: 29, estimated: poplibs MultiUpdate}
      hit: {value: 21, estimated: poplibs MultiUpdate}
      miss: {value: 8, estimated: poplibs MultiUpdate}
    add:
      setup: {value: 38, estimated: poplibs ScaledMultiUpdateOp}
      hit: {value: 11, estimated: poplibs ScaledMultiUpdateOp}
      miss: {value: 5, estimated: poplibs ScaledMultiUpdateOp}
    mul:
      setup: {value: 32, estimated: poplibs MultiUpdateOp}
      hit: {value: 11, estimated: poplibs MultiUpdateOp}
      miss: {value: 5, estimated: poplibs MultiUpdateOp}
    max:
      setup: {value: 32, estimated: poplibs MultiUpdateOp}
      hit: {value: 11, estimated: poplibs MultiUpdateOp}
      miss: {value: 5, estimated: poplibs MultiUpdateOp}
    min:
      setup: {value: 32, estimated: as max; poplibs has no such vertex}
      hit: {value: 11, estimated: as max}
      miss: {value: 5, estimated: as max}

# Streaming memory, off the chip.
memory:
  bandwidth: {value: 32 GB/s, estimated: a PCIe 4.0 link}
  latency: {value: 2000, estimated: a trip over PCIe}
  resident: memory

link:
  bandwidth: {value: 4, derived: as the exchange engine}
  receive_bandwidth: {value: 4, derived: as the exchange engine}
  latency: {value: 10, estimated: "with the closing sync, poplibs' 100 cycles an exchange"}

sync:
  barrier_latency: {value: 0, derived: a tile has one wave}
  flag_latency: {value: 45, estimated: "there and back, poplibs' 90 cycles a sync"}
