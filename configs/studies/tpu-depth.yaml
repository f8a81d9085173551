# How many buffers a matmul with 512-wide blocks needs on each generation of TPU.
version: 1
files: ../../traces/gemm.trace
vary:
  config: [tpu-v4, tpu-v5e, tpu-v5p, tpu-v6e]
  DEPTH: 1..6
options: -D M=512 -D N=512 -D K=256
