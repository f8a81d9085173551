# tpu-v5e.yaml names the sources.
version: 1
extends: tpu-v5e
description: Google TPU v4, both TensorCores as one device

clock: {value: 1.05 GHz, derived: JAX's 275 TFLOP/s from 8 MXUs of 128 x 128}
units: {value: 2, published: JAX (TensorCores)}

coprocessor:
  units: {value: 4, published: JAX (SparseCores)}
  simds: {value: 16, published: JAX (vector subcores)}

pipes:
  matrix:
    flops:
      f16: {value: 131072, derived: 4 MXUs of 128 x 128}
      i8: {value: 131072, estimated: widened to bf16}
      i4: {value: 131072, estimated: widened to bf16}
  sparse_vector:
    cycles: {value: 1, estimated: a bundle a cycle}
    latency: {value: 1, estimated: hidden by the compiler's schedule}
    flops:
      f32: {value: 8, published: JAX (lanes)}

# A SparseCore's subcores each own an equal part of sparse_vmem and sparse_smem.
scratchpads:
  vmem:
    size: {value: 16 MiB, published: JAX}
  sparse_vmem:
    size: {value: 4 MiB, estimated: as on v6e}
    banks: {value: 16, estimated: a vector for the subcore and one for its DMAs}
    bank_width: {value: 4, derived: a lane}
    ports: {value: 16, derived: one for each subcore}
  sparse_smem:
    size: {value: 1 MiB, estimated: no figure is known}
    banks: {value: 8, estimated: keeps up with a DMA}
    bank_width: {value: 4, derived: a scalar}
    ports: {value: 16, derived: one for each subcore}
  sparse_shared:
    size: {value: 8 MiB, estimated: no figure is known}
    banks: {value: 8, estimated: a DMA granule a cycle}
    bank_width: {value: 4, derived: a lane}
    ports: {value: 16, estimated: one for each subcore}

engines:
  sparse_ds:
    count: {value: 16, derived: one for each subcore}
    queue_depth: {value: 8, estimated: as ds}
    bandwidth: {value: 64, estimated: a vector a cycle}
    latency: {value: 0, estimated: as ds}
  sparse_dma:
    count: {value: 16, estimated: one for each subcore}
    queue_depth: {value: 256, estimated: as dma}
    bandwidth: {value: 32, estimated: one of JAX's DMA granules a cycle}
    latency: {value: 30, estimated: as dma}

operations:
  sparse_ds: {engine: sparse_ds}
  sparse_copy: {engine: sparse_dma}

memory:
  bandwidth: {value: 1230 GB/s, published: JAX}
  latency: {value: 588, estimated: as long as on v5e}

link:
  topology: {value: torus3d, published: scaling book}
  bandwidth: {value: 45 GB/s, published: scaling book (one way)}
  latency: {value: 1050, derived: the scaling book's 1 us a hop}
