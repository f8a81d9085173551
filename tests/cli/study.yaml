version: 1
files: gemm.trace
vary:
  DEPTH: 1..2
options: -D STEPS=4
