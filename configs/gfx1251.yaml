# Keys are explained in docs/configs.md. Times are shader cycles.
# LLVM gives gfx1251 the counters, copies and barriers of gfx1250. None of its own figures is
# published, so every one is gfx1250's, and only an estimate for this chip.
version: 1
extends: gfx1250
description: AMD gfx1251, with the figures of the MI455X
isa: gfx1251
