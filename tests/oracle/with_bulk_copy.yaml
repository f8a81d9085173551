version: 1
extends: gfx1250
description: gfx1250, and a copy that completes only by paying a barrier its bytes
operations:
  bulk: {engine: tensor}
