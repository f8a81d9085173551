# tpu-v5e.yaml names the sources.
version: 1
extends: tpu-v5p
description: Google TPU v6e (Trillium)
error: {value: 6, measured: docs/accuracy.md}

clock: {value: 1.75 GHz, estimated: half of what the peak rate and 2 MXUs of 256 x 256 imply}
clock_droop: {value: 0.13, fitted: the times in docs/accuracy.md}
units: {value: 1, published: JAX (TensorCores)}

unit:
  unhidden_work: {value: 0.2, fitted: the times in docs/accuracy.md}

coprocessor:
  units: {value: 2, published: JAX (SparseCores)}

pipes:
  matrix:
    width: {value: 256, published: scaling book}
    flops:
      f32: {value: 87619, estimated: six bf16 passes}
      f16: {value: 525714, derived: JAX's 920 TFLOP/s for bf16}
      f8: {value: 525714, derived: JAX's 920 TFLOP/s}
      i8: {value: 1051429, derived: "JAX's 1,840 TOP/s"}
      i4: {value: 2102857, derived: "JAX's 3,680 TOP/s"}

scratchpads:
  vmem:
    size: {value: 128 MiB, published: JAX}
    banks: {value: 24, estimated: as on v5e}
  sparse_vmem:
    size: {value: 4 MiB, published: JAX (256 KiB a subcore)}

link:
  topology: {value: torus2d, published: scaling book}

memory:
  bandwidth: {value: 1640 GB/s, published: JAX}
