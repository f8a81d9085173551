# gfx942.yaml names the sources. The chip is the MI300X's, with faster memory and more power.
version: 1
extends: gfx942
description: AMD Instinct MI325X (CDNA3)
error: {value: 3, measured: docs/accuracy.md}

memory:
  bandwidth: {value: 4.9 TB/s, derived: "the white paper's 6 TB/s, at the share of its peak that gfx942 reaches"}
