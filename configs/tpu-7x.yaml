# tpu-v5e.yaml names the sources. JAX shows each half of this chip as a device of its own, with
# one TensorCore, two SparseCores and half the HBM. --devices 2 is the whole chip.
version: 1
extends: tpu-v6e
description: Google TPU 7x (Ironwood), one of its two TensorCores
error: {value: 5, measured: docs/accuracy.md}

clock: {value: 2.2 GHz, estimated: half of what the peak rate and 4 MXUs of 256 x 256 imply}
clock_droop: {value: 0.22, fitted: the times in docs/accuracy.md}

pipes:
  matrix:
    flops:
      f32: {value: 87500, estimated: six bf16 passes}
      f16: {value: 525000, derived: "half of JAX's 2,310 TFLOP/s for bf16"}
      f8: {value: 1045455, derived: "half of JAX's 4,600 TFLOP/s"}
      i8: {value: 525000, estimated: widened to bf16}
      i4: {value: 525000, estimated: widened to bf16}
  sparse_vector:
    flops:
      f32: {value: 16, published: JAX (lanes)}

scratchpads:
  vmem:
    size: {value: 64 MiB, published: JAX}
  sparse_vmem:
    size: {value: 8 MiB, published: JAX (512 KiB a subcore)}
    banks: {value: 32, estimated: a vector for the subcore and one for its DMAs}

memory:
  bandwidth: {value: 3700 GB/s, derived: "half of JAX's 7,400 GB/s"}
  latency: {value: 2000, fitted: the times in docs/accuracy.md}

link:
  topology: {value: torus3d, published: scaling book}
  bandwidth: {value: 90 GB/s, estimated: as on v6e}
  latency: {value: 2200, estimated: as long as on v6e}
