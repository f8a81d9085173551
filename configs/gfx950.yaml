# Keys are explained in docs/configs.md. Times are shader cycles.
# "ISA guide" and "white paper" are AMD's for CDNA4.
version: 1
extends: gfx942
description: AMD Instinct MI355X (CDNA4)
isa: gfx950
error: {value: 8, measured: docs/accuracy.md}

clock: {value: 2.4 GHz, published: white paper}
clock_step: {value: 0.16, fitted: "the times in docs/accuracy.md"}
clock_droop: {value: 0.33, fitted: the same}
clock_ramp: {value: 0, fitted: the same}
units: {value: 256, published: white paper (compute units)}

pipes:
  transcendental:
    cycles: {value: 8, derived: the white paper doubles CDNA3's rate}
  matrix:
    flops:
      f16: {value: 1024, published: "ISA guide: 32x32x16 in 32 cycles"}
      f8: {value: 2048, published: "ISA guide: 32x32x64 in 64 cycles"}
      f4: {value: 4096, published: "ISA guide: 32x32x64 in 32 cycles"}
      i8: {value: 2048, published: "ISA guide: 32x32x32 in 32 cycles"}
      f64: {value: 32, published: white paper (128 a unit)}

scratchpads:
  lds:
    size: {value: 160 KiB, published: ISA guide}
    step: {value: 1280, published: ISA guide}
    banks: {value: 64, published: ISA guide}

engines:
  ds:
    bandwidth: {value: 256, published: white paper (reads)}
    latency:
      value: 68
      measured: "facebookexperimental/triton pull request 2507: 69 with the access itself"

dispatch:
  launch: {value: 6000, fitted: "the times in docs/accuracy.md"}

l2:
  bandwidth: {value: 19 TB/s, fitted: "the times in docs/accuracy.md; the white paper's peak is 39.3"}

caches:
  infinity_cache:
    bandwidth: {value: 17.2 TB/s, estimated: as on gfx942}
    latency: {value: 600, fitted: "the times in docs/accuracy.md"}

memory:
  bandwidth: {value: 6 TB/s, fitted: "the times in docs/accuracy.md; the white paper's peak is 8"}
  latency: {value: 850, fitted: "the times in docs/accuracy.md; Triton assumes 790"}
