# The smallest copy queue, counter and LDS with which one workgroup of a GEMM keeps its speed.
version: 1
files: ../../traces/gemm.trace
vary:
  scratchpads.lds.size: 96KiB..320KiB:32KiB
  counters.async.max: [3, 7, 15, 63]
  engines.vector_memory.queue_depth: [2, 4, 8, 16]
  DEPTH: 1..6
options: --config gfx1250
