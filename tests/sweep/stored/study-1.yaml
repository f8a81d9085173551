# A study of format version 1. Every later release must read it as it stands.
version: 1
files: [ring.trace]
vary:
  - config: [gfx1250, tpu-v5e]
  - DEPTH: 1..3
    WORK: [100, 200, 300]
options: -D TILES={4*DEPTH}
baseline: ring.trace
fail_slower: 5
