#include "frontend/amdgpu/target.h"

#include <fmt/core.h>

#include "text/error.h"

namespace inflight::amdgpu {

Target::Target(const Machine& chip)
    : machine(chip),
      generation(generation_of(chip.isa)),
      lanes(chip.unit.wave_size),
      lds(require_named(chip.spaces, "scratchpad", "lds")) {
  if (lanes != generation.lanes) {
    throw TextError(fmt::format("{} code cannot run in waves of {} lanes", chip.isa, lanes));
  }
  std::size_t unit = 0;
  for (const char* name : {"control", "scalar", "vector", "transcendental", "matrix"}) {
    pipes[unit++] = require_named(chip.pipes, "pipe", name);
  }
  const auto operation = [&](const char* name) {
    return require_named(chip.operations, "operation", name);
  };
  load = operation("load");
  store = operation("store");
  ds = operation("ds");
  scalar_load = operation("scalar_load");
  message = operation("message");
  async_load = operation("async_load");
  flat_load = find_named(chip.operations, "flat").value_or(load);
  flat_store = find_named(chip.operations, "flat").value_or(store);
  flat_ds = find_named(chip.operations, "flat_ds").value_or(ds);
  async_store = find_named(chip.operations, "async_store");
  tensor = find_named(chip.operations, "tensor");
  write_back = find_named(chip.operations, "write_back");
  prefetch = find_named(chip.operations, "prefetch");
  invalidate = find_named(chip.operations, "invalidate");
  write_back_and_invalidate = find_named(chip.operations, "write_back_and_invalidate");
  scalar_invalidate = find_named(chip.operations, "scalar_invalidate");
  scalar_write_back = find_named(chip.operations, "scalar_write_back");
  for (const CounterId counter : chip.counters.ids()) {
    using Guard = Machine::Counter::Guard;
    if (chip.counters[counter].guard == Guard::replay) replay_counter = counter;
    if (chip.counters[counter].guard == Guard::sources) source_counter = counter;
    if (chip.counters[counter].guard == Guard::results) result_counter = counter;
  }
}

}  // namespace inflight::amdgpu
