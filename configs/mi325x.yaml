# gfx942.yaml names the sources. The chip is the MI300X's, with faster memory and more power.
version: 1
extends: gfx942
description: AMD Instinct MI325X (CDNA3)

memory:
  bandwidth: {value: 6 TB/s, published: white paper}
