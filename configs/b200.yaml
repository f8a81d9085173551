# Keys are explained in docs/configs.md. Times are SM cycles.
# Whatever is not given here is the H100's figure, and so only an estimate for this chip.
# "SemiAnalysis" is the raw data of SemiAnalysisAI/microbench-blackwell at 9a068d8.
version: 1
extends: h100
description: NVIDIA B200 (Blackwell)
isa: sm_100a
validated: false

clock: {value: 1.965 GHz, derived: SemiAnalysis's latency files}
units: {value: 148, published: SemiAnalysis}

pipes:
  matrix:
    flops:
      f32: {value: 1024, derived: half the 16-bit rate}
      f16: {value: 2048, derived: "SemiAnalysis: 128xNx16 takes N/2 cycles"}
      f8: {value: 4096, derived: "SemiAnalysis: the same cycles at twice the depth"}
      f4: {value: 8192, derived: "SemiAnalysis: the same cycles at four times the depth"}

scratchpads:
  tmem:
    size: {value: 256 KiB, published: "PTX ISA (512 columns of 128 lanes)"}
    step: {value: 16 KiB, published: PTX ISA (32 columns)}
    lanes: {value: 128, published: PTX ISA}
    allocation: explicit
    banks: {value: 128, estimated: one for each lane}
    bank_width: {value: 16, estimated: wide enough never to hold an MMA up}

counters:
  mma: {seen_by: barrier, max: {value: 65535, estimated: the ISA sets no limit}}
  tmem_load: {max: {value: 65535, estimated: the ISA sets no limit}}
  tmem_store: {max: {value: 65535, estimated: the ISA sets no limit}}

engines:
  tensor_core:
    count: {value: 1, published: PTX ISA (one thread issues for the whole SM)}
    bandwidth: {value: 64, estimated: one unreviewed measurement of tcgen05.cp}
    latency: {value: 64, fitted: "with the barrier's, SemiAnalysis's 104 for an MMA, commit and wait"}
  tmem_port:
    count: {value: 4, derived: each warp of four has its own lanes}
    queue_depth: {value: 16, estimated: no figure is known}
    bandwidth: {value: 128, estimated: one register a cycle}
    latency: {value: 32, estimated: no figure is known}

operations:
  tmem_allocate: {engine: tmem_port, noun: change of allocation}
  tmem_load: {engine: tmem_port, counter: tmem_load, lanes: own}
  tmem_store: {engine: tmem_port, counter: tmem_store, lanes: own}
  tmem_copy: {engine: tensor_core, counter: mma, order: mma}
  tmem_shift: {engine: tensor_core, counter: mma, order: mma, noun: shift}
  mma: {engine: tensor_core, counter: mma, order: mma, noun: matrix operation}
  mma_operand: {engine: tensor_core, counter: mma, order: mma, noun: matrix operation}
  mma_commit: {engine: tensor_core, counter: mma, order: mma, noun: commit}

# docs/nvidia.md gives the reason for each.
ordering:
  proxy-fence: {later: [async_store_read, tmem_copy, mma]}
  proxy-fence-after-copy: {later: [async_store_read, tmem_copy, mma]}
  into-mma: {space: tmem, earlier: [tmem_copy, tmem_shift], later: [mma, mma_operand], is: pipelined}
  accumulate-in-place: {space: tmem, earlier: [mma], later: [mma], bytes: same, is: pipelined}
  shift-behind-mma: {space: tmem, earlier: [mma], later: [tmem_shift], is: pipelined}
  copy-behind-shift: {space: tmem, earlier: [tmem_shift], later: [tmem_copy], is: pipelined}
  refill-operand:
    space: tmem
    earlier: [mma_operand]
    later: [tmem_copy, tmem_shift, mma]
    is: pipelined
  own-lanes: {space: tmem, earlier: [tmem_load, tmem_store], later: [tmem_load, tmem_store]}
  into-mma-across-warps:
    space: tmem
    across: barrier
    earlier: [tmem_copy, tmem_shift]
    later: [mma, mma_operand]
    is: warning
  accumulate-across-warps:
    {space: tmem, across: barrier, earlier: [mma], later: [mma], bytes: same, is: warning}
  refill-across-warps:
    space: tmem
    across: barrier
    earlier: [mma_operand]
    later: [tmem_copy, tmem_shift, mma]
    is: warning
  own-lanes-across-warps:
    space: tmem
    across: barrier
    earlier: [tmem_load, tmem_store]
    later: [tmem_load, tmem_store]
    is: warning
  early-invalidate: {space: shared, earlier: [mma_commit], later: [barrier_end], is: warning}
  early-invalidate-across-warps:
    {space: shared, across: barrier, earlier: [mma_commit], later: [barrier_end], is: warning}

l2:
  size: {value: 126 MiB, published: Blackwell tuning guide}

memory:
  bandwidth: {value: 7.2 TB/s, derived: SemiAnalysis's TMA streaming}
  latency: {value: 800, derived: "with the engine's and the barrier's, SemiAnalysis's 900 for 512 bytes"}
