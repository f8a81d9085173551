# Keys are explained in docs/configs.md. Times are SM cycles.
# "primitives", "pipes" and "sequences" are programs in traces/ptx/h100, run on an H100 80GB HBM3. What
# cannot be timed alone is fitted to the calibration kernels of docs/accuracy.md.
version: 1
description: NVIDIA H100 SXM (Hopper)
error: {value: 7, measured: docs/accuracy.md}
isa: sm_90a
validated: true

clock: {value: 1.98 GHz, measured: primitives}
clock_step: {value: 0.08, measured: "the mean clock during Triton's GEMMs and attention"}
clock_droop: {value: 0.06, measured: the same}
units: {value: 132, published: Hopper white paper}

unit:
  simds: {value: 4, published: Hopper white paper}
  wave_size: {value: 32, published: CUDA programming guide}
  waves_per_simd: {value: 16, published: CUDA programming guide}
  max_workgroups: {value: 32, published: CUDA programming guide}
  max_workgroup_waves: {value: 32, published: CUDA programming guide}
  vector_registers: {value: 512, published: "CUDA programming guide (65,536 an SM)"}
  register_step: {value: 8, published: CUDA occupancy calculator}
  issue_width: {value: 1, published: Hopper white paper}
  branch_latency: {value: 12, fitted: "calibration kernels; a loop of three instructions needs only 7"}

pipes:
  control:
    cycles: {value: 1, published: one instruction a cycle}
    latency: {value: 1, estimated: writes no result}
  branch:
    cycles: {value: 5, published: the stall counts that ptxas writes}
    latency: {value: 1, estimated: writes no result}
  predicate:
    cycles: {value: 1, estimated: as the integer pipe}
    latency: {value: 13, published: the stall counts that ptxas writes before a guard}
  scalar:
    cycles: {value: 1, estimated: the uniform datapath; PTX does not name it}
    latency: {value: 4, estimated: as the integer pipe}
  integer:
    cycles: {value: 1, derived: "two half-rate pipes, ALU and IMAD, take integer work"}
    latency: {value: 4, measured: primitives}
  logic:
    cycles: {value: 2, measured: "pipes: floating-point minima, comparisons and conversions"}
    latency: {value: 4, estimated: as the integer pipe}
  vector:
    cycles: {value: 1, measured: primitives}
    latency: {value: 4, measured: primitives}
    flops:
      f32: {value: 64, published: Hopper white paper}
  transcendental:
    cycles: {value: 8, published: CUDA programming guide (16 results a cycle on an SM)}
    latency: {value: 10, estimated: 18 cycles in all}
  shuffle:
    cycles: {value: 4, published: CUDA programming guide (32 results a cycle on an SM)}
    latency: {value: 20, estimated: as a load from shared memory}
  matrix:
    cycles: {value: 4, derived: m16n8k16 at the 16-bit rate}
    latency: {value: 28, estimated: "32 in all, after Luo et al., arXiv 2402.13499"}
    flops:
      f32: {value: 512, published: Hopper white paper (TF32)}
      f16: {value: 1024, measured: primitives}
      f8: {value: 2048, published: Hopper white paper}

scratchpads:
  shared:
    size: {value: 228 KiB, published: CUDA programming guide}
    step: {value: 128, published: CUDA occupancy calculator}
    banks: {value: 32, published: CUDA programming guide}
    bank_width: {value: 4, published: CUDA programming guide}
    fill_port: {value: true, derived: a GEMM moves 160 bytes a cycle through 128 of banks}

counters:
  async:
    counts: groups
    max: {value: 65535, estimated: the ISA sets no limit}
    latency: {value: 40, measured: primitives}
  bulk: {counts: groups, max: {value: 65535, estimated: the ISA sets no limit}}
  bulk_read: {counts: groups, max: {value: 65535, estimated: the ISA sets no limit}}
  wgmma:
    counts: groups
    max: {value: 65535, estimated: the ISA sets no limit}
    shared_by: {value: 4, published: PTX ISA (a warpgroup)}

engines:
  load:
    count: {value: 1, published: Hopper white paper}
    queue_depth: {value: 256, estimated: no limit showed}
    bandwidth: {value: 64, fitted: "calibration kernels: loads into registers pass through L1"}
    latency: {value: 22, estimated: only its sum with the L2's is measured}
    cache_size: {value: 256 KiB, published: Hopper white paper}
    cache_shares: {value: shared, published: Hopper white paper}
    cache_line: {value: 32, published: CUDA programming guide (a sector)}
    cache_latency: {value: 10, derived: "primitives: a hit takes 32 in all"}
  store:
    count: {value: 1, estimated: one path out of the SM}
    queue_depth: {value: 256, estimated: no limit showed}
    bandwidth: {value: 32, estimated: as for bulk stores}
    latency: {value: 42, estimated: as for bulk stores}
  shared:
    count: {value: 1, published: Hopper white paper}
    queue_depth: {value: 256, estimated: no limit showed}
    backlog: {value: 24, fitted: calibration kernels}
    bandwidth: {value: 128, measured: primitives}
    latency: {value: 24, measured: "primitives: 23 in all for 4 bytes a lane, 32 for 16"}
  tensor:
    count: {value: 1, measured: "sequences: a load waits behind a store"}
    queue_depth: {value: 256, measured: "primitives: 64 in a row did not block"}
    bandwidth: {value: 108, measured: primitives}
    write_bandwidth: {value: 32, measured: primitives}
    interval: {value: 12, measured: primitives}
    latency: {value: 20, estimated: only its sum with the L2's is measured}
  tensor_core:
    count: {value: 4, published: Hopper white paper}
    queue_depth: {value: 64, estimated: no limit showed}
    issue_share: {value: 0.5, measured: "pipes: beside wgmmas, other instructions take 1.8 times as long"}
    backlog: {value: 320, fitted: calibration kernels}
    bandwidth: {value: 128, derived: shared memory feeds it}
    latency: {value: 64, derived: "primitives: a wait after 16 wgmma adds 5 cycles to each"}

# docs/nvidia.md says which instructions these are.
operations:
  load: {engine: load}
  store: {engine: store}
  shared_load: {engine: shared}
  shared_store: {engine: shared}
  unused_load: {engine: shared, noun: unfinished load}
  remote_store: {engine: shared, noun: asynchronous store}
  barrier_use: {engine: shared, noun: barrier operation}
  barrier_end: {engine: shared, noun: barrier invalidation}
  exit: {engine: shared}
  async_load: {engine: shared, counter: async, order: async, noun: copy}
  tensor: {engine: tensor, noun: copy, issue: {value: 12, measured: primitives}}
  async_store_read: {engine: tensor, counter: bulk_read, order: bulk_read, noun: copy}
  async_store:
    engine: tensor
    counter: bulk
    order: bulk
    reads_as: async_store_read
    issue: {value: 64, measured: "sequences, with its commit"}
  wgmma: {engine: tensor_core, counter: wgmma, order: wgmma, noun: wgmma}

# docs/nvidia.md gives the reason for each.
ordering:
  accumulate: {space: registers, earlier: [wgmma], later: [wgmma]}
  unwaited-store: {space: shared, earlier: [async_store_read], later: [exit], is: warning}
  proxy-fence:
    space: shared
    across: unfenced
    earlier: [shared_store]
    later: [async_store_read, wgmma]
    is: error
  proxy-fence-behind-load:
    {space: shared, across: unfenced, earlier: [unused_load], later: [tensor], is: error}
  proxy-fence-after-copy:
    space: shared
    across: unfenced
    earlier: [async_load]
    later: [async_store_read, wgmma]
    is: silent
  proxy-fence-before-copy:
    space: shared
    across: unfenced
    earlier: [shared_load, shared_store, async_load]
    later: [tensor]
    is: warning

dispatch:
  latency: {value: 323, measured: pipes}
  launch: {value: 2900, fitted: "whole launches; an empty kernel takes 2,277"}
  interval: {value: 1.2, measured: "empty kernels: 0.6 ns for each workgroup"}

l2:
  size: {value: 25 MiB, fitted: "whole launches; of the white paper's 50 MiB, each half keeps its own copy of a line"}
  line: {value: 64, fitted: "whole launches: a row of 64 bytes moves only its two sectors"}
  bandwidth: {value: 6600, fitted: whole launches}
  array_bandwidth: {value: 3813, measured: "primitives, with distinct data for each SM"}
  merge_window: {value: 2000, estimated: long enough for the workgroups of a GEMM}
  write_bandwidth: {value: 2054, measured: primitives}
  latency: {value: 275, derived: "primitives: 297, less the engine's"}
  writes: {value: back, published: CUDA programming guide}
  write_latency: {value: 0, measured: "primitives: a bulk store is complete as soon as it is read"}

memory:
  bandwidth: {value: 1650, measured: "primitives: 1625 to 1653"}
  latency: {value: 610, derived: "primitives: about 710 on average, with the engine and the jitter"}
  jitter: {value: 90, fitted: "primitives: how a copy's latency grows with its size"}
  loaded_jitter: {value: 250, fitted: "primitives: latency under load"}
  resident: memory

sync:
  barrier_latency: {value: 12, measured: primitives}
  arrival_interval: {value: 2, measured: primitives}
  memory_barrier_latency: {value: 120, derived: "primitives: half a ping-pong, less its instructions"}
  poll_latency: {value: 70, fitted: "calibration kernels; 61 with its branch when timed alone"}
  fence_latency: {value: 20, measured: primitives}
  flag_latency: {value: 300, estimated: a trip to L2}
  cluster_latency: {value: 180, published: "SM to SM, in Luo et al., arXiv 2402.13499"}
