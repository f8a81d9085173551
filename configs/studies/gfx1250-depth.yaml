# How deep a GEMM's pipeline should be on gfx1250, with the chip full, if memory turns out faster
# or slower than the config estimates.
version: 1
files: ../../traces/gemm.trace
vary:
  memory.latency: [480, 960, 1920]
  DEPTH: 1..8
options: --config gfx1250 --grid full
