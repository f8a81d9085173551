# tpu-v5e.yaml names the sources.
version: 1
extends: tpu-v4
description: Google TPU v5p, both TensorCores as one device
error: {value: 4, measured: docs/accuracy.md}

clock: {value: 1.75 GHz, derived: JAX's 459 TFLOP/s from 8 MXUs of 128 x 128}
clock_droop: {value: 0.08, fitted: the times in docs/accuracy.md}

pipes:
  matrix:
    flops:
      i8: {value: 262144, derived: JAX's 918 TOP/s}
      i4: {value: 524288, derived: "JAX's 1,840 TOP/s"}

scratchpads:
  vmem:
    size: {value: 64 MiB, published: JAX}
  sparse_vmem:
    size: {value: 8 MiB, published: JAX (512 KiB a subcore)}

memory:
  bandwidth: {value: 2460 GB/s, published: "JAX; the scaling book has 2,800"}
  latency: {value: 980, estimated: as long as on v5e}

link:
  bandwidth: {value: 90 GB/s, published: scaling book (one way)}
  latency: {value: 1750, derived: the scaling book's 1 us a hop}
