# Keys are explained in docs/configs.md, and the model in docs/tpu.md. Times are core cycles.
# "JAX" is jax/_src/tpu_info.py and the Pallas guides; "scaling book" is jax-ml/scaling-book.
# The other TPUs extend this file, so they share its estimates.
version: 1
description: Google TPU v5e
error: {value: 1, measured: docs/accuracy.md}
isa: mosaic
validated: false

clock: {value: 1.5 GHz, published: scaling book}
clock_droop: {value: 0.04, fitted: "the times in docs/accuracy.md; it stands for all that keeps a long run below the peak"}
units: {value: 1, published: JAX (TensorCores)}

unit:
  simds: {value: 1, published: "JAX: a core is one thread"}
  wave_size: {value: 1, published: "JAX: a core is one thread"}
  waves_per_simd: {value: 1, published: "JAX: a core is one thread"}
  max_workgroups: {value: 1, published: "JAX: a core is one thread"}
  max_workgroup_waves: {value: 1, published: "JAX: a core is one thread"}
  vector_registers: {value: 64, published: scaling book}
  issue_width: {value: 1, estimated: a bundle a cycle}
  unhidden_work: {value: 0.15, fitted: the times in docs/accuracy.md}
  spill_bandwidth: {value: 4096, estimated: one store of a register a cycle}
  branch_latency: {value: 4, estimated: a few delay slots}

pipes:
  control:
    cycles: {value: 1, estimated: a bundle a cycle}
    latency: {value: 1, estimated: writes no result}
  scalar:
    cycles: {value: 1, estimated: a bundle a cycle}
    latency: {value: 1, estimated: hidden by the compiler's schedule}
  vector:
    cycles: {value: 1, estimated: a bundle a cycle}
    latency: {value: 2, estimated: hidden by the compiler's schedule}
    flops:
      f32: {value: 4096, estimated: "8 x 128 lanes of 4 ALUs, as the scaling book gives for v5p"}
  transcendental:
    cycles: {value: 1, estimated: a bundle a cycle}
    latency: {value: 2, estimated: hidden by the compiler's schedule}
    flops:
      f32: {value: 1024, estimated: a vector register a cycle}
  matrix:
    cycles: {value: 8, estimated: the eight rows of one vector register}
    latency: {value: 1, estimated: hidden by the compiler's schedule}
    width: {value: 128, published: scaling book}
    weight_rows: {value: 128, estimated: a row of weights loads as fast as a row of operands streams}
    flops:
      f32: {value: 21845, estimated: six bf16 passes}
      f16: {value: 131072, derived: 4 MXUs of 128 x 128 give JAX's 197 TFLOP/s for bf16}
      f8: {value: 131072, estimated: widened to bf16}
      i8: {value: 262144, derived: JAX's 394 TOP/s}
      i4: {value: 524288, derived: JAX's 788 TOP/s}

scratchpads:
  vmem:
    size: {value: 128 MiB, published: JAX}
    banks: {value: 24, derived: the scaling book's 22 times the bandwidth of HBM}
    bank_width: {value: 512, derived: a row of 128 lanes}
  smem:
    size: {value: 1 MiB, published: JAX}
    banks: {value: 128, estimated: keeps up with a DMA}
    bank_width: {value: 4, derived: a scalar}

engines:
  ds:
    count: {value: 1, estimated: the core's loads and stores}
    queue_depth: {value: 4096, estimated: the compiler spreads them through the arithmetic}
    bandwidth: {value: 12288, derived: that of VMEM}
    latency: {value: 0, estimated: hidden by the compiler's schedule}
  dma:
    count: {value: 1, estimated: no figure is known}
    queue_depth: {value: 256, estimated: no figure is known}
    bandwidth: {value: 12288, estimated: bounded by VMEM}
    latency: {value: 30, estimated: reading the descriptor and raising the semaphore}
  low_priority_dma:
    count: {value: 1, estimated: as dma}
    queue_depth: {value: 256, estimated: as dma}
    bandwidth: {value: 12288, estimated: as dma}
    latency: {value: 30, estimated: as dma}
  remote_dma:
    count: {value: 1, estimated: as dma}
    queue_depth: {value: 256, estimated: as dma}
    bandwidth: {value: 12288, estimated: as dma}
    latency: {value: 30, estimated: as dma}

# There are no counters: a load or store is synchronous, and a DMA signals a semaphore.
operations:
  ds: {engine: ds}
  async_load: {engine: dma}
  async_store: {engine: dma}
  low_priority_copy: {engine: low_priority_dma}
  remote_copy: {engine: remote_dma}

dispatch:
  launch: {value: 7500, fitted: "loosely, since the shortest time in docs/accuracy.md is 174 us"}

windows:
  buffers: {value: 2, published: JAX}

memory:
  bandwidth: {value: 820 GB/s, published: JAX}
  latency: {value: 840, fitted: the small-block matmul times in docs/tpu.md}
  resident: memory

link:
  topology: {value: torus2d, published: scaling book}
  bandwidth: {value: 45 GB/s, published: scaling book (one way)}
  latency: {value: 1500, derived: the scaling book's 1 us a hop}

sync:
  barrier_latency: {value: 32, estimated: no figure is known}
  flag_latency: {value: 4, estimated: semaphores are next to the scalar unit}
