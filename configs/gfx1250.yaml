# Keys are explained in docs/configs.md. Times are shader cycles.
# "ISA guide" and "white paper" are AMD's for CDNA5. LLVM's figures are compiler heuristics, not
# measurements, so they count as estimates.
version: 1
description: AMD Instinct MI455X (CDNA5)
isa: gfx1250
validated: false
error: {value: 5, measured: docs/accuracy.md}

clock: {value: 2.4 GHz, published: white paper}
clock_droop: {value: 0.555, fitted: "the times in docs/accuracy.md"}
clock_ramp: {value: 20000, fitted: "the times in docs/accuracy.md"}
units: {value: 256, published: white paper (workgroup processors)}

unit:
  simds: {value: 4, published: ISA guide}
  wave_size: {value: 32, published: ISA guide}
  waves_per_simd: {value: 16, published: ISA guide}
  max_workgroups: {value: 32, estimated: as on earlier workgroup processors}
  max_workgroup_waves: {value: 32, published: "ISA guide (1,024 work-items)"}
  vector_registers: {value: 1024, published: ISA guide}
  register_step: {value: 16, published: ISA guide}
  issue_width: {value: 3, estimated: "one scalar, one vector and one memory instruction"}
  branch_latency: {value: 8, estimated: refill of the instruction buffer}

pipes:
  control:
    cycles: {value: 1, estimated: one instruction a cycle}
    latency: {value: 1, estimated: writes no result}
  scalar:
    cycles: {value: 1, estimated: one instruction a cycle}
    latency: {value: 2, estimated: LLVM's scheduling model}
  vector:
    cycles: {value: 1, published: white paper}
    latency: {value: 5, estimated: LLVM's scheduling model}
    also_holds: va_vdst
    flops:
      f32: {value: 128, derived: "32 lanes, a packed FMA each"}
  transcendental:
    cycles: {value: 2, estimated: half the vector rate}
    latency: {value: 7, estimated: "with its first cycle, the 8 of LLVM's AMDGPUSim model"}
    also_holds: va_vdst
  matrix:
    cycles: {value: 4, estimated: "the shortest WMMA on B0 silicon, in llvm-project pull request 202522"}
    latency: {value: 1, estimated: a dependent WMMA follows with no gap}
    also_holds: va_vdst
    flops:
      f16: {value: 2048, derived: 16x16x32 in 8 cycles gives the white paper's peak}
      f8: {value: 8192, derived: "16x16x64 in 4 cycles gives the 20.13 PFLOPS of Hot Chips 2026"}
      f6: {value: 8192, estimated: "LLVM: 16x16x128 in 8 cycles"}
      f4: {value: 16384, derived: "16x16x128 in 4 cycles gives the 40.26 PFLOPS of Hot Chips 2026"}
      i8: {value: 2048, estimated: "LLVM: 16x16x64 in 16 cycles"}
      f32: {value: 128, estimated: the vector rate}

scratchpads:
  lds:
    size: {value: 320 KiB, published: ISA guide}
    step: {value: 2048, published: ISA guide}
    banks: {value: 64, published: ISA guide}
    bank_width: {value: 4, published: ISA guide}
    ports: {value: 2, published: "ROCm blog mi450-lds-optimization: one per SIMD pair"}

counters:
  load: {max: {value: 63, published: ISA guide 5.7.1}}
  store: {max: {value: 63, published: ISA guide 5.7.1}}
  ds: {max: {value: 63, published: ISA guide 5.7.1}}
  km: {max: {value: 31, published: ISA guide 5.7.1}}
  async: {max: {value: 63, published: ISA guide 5.7.1}}
  tensor: {max: {value: 63, published: ISA guide 5.7.1}}
  x:
    max: {value: 63, published: ISA guide 5.7.1}
    hold: {value: 36, estimated: LLVM's AMDGPUSim model}
    guards: replay
    # LLVM leaves the addresses and descriptors of copies unguarded. A prefetch changes no data.
    spares: [async_load, async_store, tensor, prefetch]
  vm_vsrc:
    max: {value: 7, published: the width of its field in LLVM's s_wait_alu}
    hold: {value: 8, estimated: the operands of 32 lanes leave the register file}
    guards: sources
    spares: [prefetch]
  va_vdst:
    max: {value: 15, published: the width of its field in LLVM's s_wait_alu}
    hold: {value: 0, derived: it falls when the pipe has written the result}
    guards: results
    spares: [prefetch]

engines:
  vector_memory:
    count: {value: 2, estimated: one per SIMD pair}
    queue_depth: {value: 16, estimated: LLVM's AMDGPUSim model}
    bandwidth: {value: 128, estimated: one cache line a cycle}
    latency: {value: 40, estimated: address and return path}
  tensor:
    count: {value: 2, published: ISA guide 1.2.2.1}
    queue_depth: {value: 3, published: "ROCm/aiter, opus.hpp"}
    simd_queue_depth: {value: 6, published: "ROCm/aiter, opus.hpp"}
    frees_slot: {value: acknowledged, published: "ROCm/aiter, opus.hpp"}
    acknowledge_latency: {value: 36, estimated: as the x counter's hold}
    bandwidth: {value: 256, estimated: bounded by its LDS port}
    latency: {value: 40, estimated: as vector memory}
  ds:
    count: {value: 2, published: one per SIMD pair}
    queue_depth: {value: 10, estimated: LLVM's AMDGPUSim model}
    bandwidth: {value: 256, published: ROCm blog mi450-lds-optimization}
    latency: {value: 50, estimated: LLVM's AMDGPUSim model}
  scalar_memory:
    count: {value: 1, estimated: one scalar cache}
    queue_depth: {value: 31, estimated: no limit but the counter's}
    bandwidth: {value: 64, estimated: the widest load in a cycle}
    latency: {value: 20, estimated: LLVM's scheduling model}

# ISA guide 5.7.1, 10.8 and 10.11.1.
operations:
  load: {engine: vector_memory, counter: load, order: loads, also_holds: [x, vm_vsrc], cache: vector}
  store:
    {engine: vector_memory, counter: store, order: stores, also_holds: [x, vm_vsrc], cache: vector}
  ds: {engine: ds, counter: ds, order: ds, also_holds: vm_vsrc}
  scalar_load: {engine: scalar_memory, counter: km, also_holds: x, cache: scalar}
  message: {engine: scalar_memory, counter: km}
  async_load:
    {engine: vector_memory, counter: async, order: async_loads, also_holds: [x, vm_vsrc], cache: vector}
  async_store:
    {engine: vector_memory, counter: async, order: async_stores, also_holds: [x, vm_vsrc], cache: vector}
  tensor: {engine: tensor, counter: tensor, order: tensor, cache: vector}
  prefetch: {engine: vector_memory, also_holds: [x, vm_vsrc]}
  invalidate:
    engine: vector_memory
    counter: load
    order: loads
    also_holds: [x, vm_vsrc]
    cache: vector
    maintains: invalidate
    noun: invalidation
  write_back:
    engine: vector_memory
    counter: store
    order: stores
    also_holds: [x, vm_vsrc]
    cache: vector
    maintains: write_back
    noun: write-back
  write_back_and_invalidate:
    engine: vector_memory
    counter: store
    order: stores
    also_holds: [x, vm_vsrc]
    cache: vector
    maintains: both
    noun: write-back
  scalar_invalidate: {engine: scalar_memory, cache: scalar, maintains: invalidate, noun: invalidation}

# docs/checks.md gives the reason for each.
ordering:
  ds-in-order: {space: lds, earlier: [ds], later: [ds]}
  plain-in-order: {space: global, earlier: [load, store], later: [load, store]}
  async-in-order:
    space: global
    earlier: [async_load, async_store]
    later: [async_load, async_store]
  ds-then-copy: {space: lds, earlier: [ds], later: [async_load, async_store, tensor], is: error}
  tensor-order: {space: lds, earlier: [tensor], later: [tensor], is: error}
  ds-across-barrier: {space: lds, across: barrier, earlier: [ds], later: [ds], is: error}

dispatch:
  partitions: {value: 8, estimated: "workgroups go round the eight XCDs, as on gfx942"}
  launch: {value: 5400, fitted: "the times in docs/accuracy.md"}

l2:
  instances: {value: 2, estimated: "one on each cache die; AMDGPUUsage says only that there may be several"}
  size: {value: 192 MiB, published: white paper}
  line: {value: 128, estimated: as on CDNA3 and CDNA4}
  bandwidth: {value: 54 TB/s, published: white paper}
  latency: {value: 280, estimated: "with the engine's, the 320 of LLVM's scheduling model"}

memory:
  bandwidth:
    value: 12 TB/s
    fitted: "the times in docs/accuracy.md; ROCm/aiter has measured 14.8, and the white paper's peak is 23.3"
  latency:
    value: 1500
    fitted: "the times in docs/accuracy.md; ROCm blog gluon-attention-decode-mi450 has about 1,000"
  load_latency: {value: 0, estimated: no figure is known; queueing for bandwidth is modelled anyway}
  resident: memory

sync:
  barrier_latency: {value: 32, estimated: LLVM's AMDGPUSim model}
  flag_latency: {value: 320, estimated: a trip to L2}
  pending_bits: {value: 29, estimated: the width that Triton assumes}
  # AMDGPUUsage, GFX125x: a release of cluster scope has no global_wb.
  write_back_scope: device
