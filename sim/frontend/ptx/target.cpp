#include "frontend/ptx/target.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "text/error.h"

namespace inflight::ptx {

Target::Target(const Machine& chip) : machine(chip) {
  if (!chip.isa.starts_with("sm_") || chip.unit.wave_size != kLanes) {
    throw InputError(fmt::format("{} does not run PTX; try --config h100 or b200", chip.name));
  }
  const auto pipe = [&](std::string_view name) { return require_named(chip.pipes, "pipe", name); };
  const auto operation = [&](std::string_view name) {
    return require_named(chip.operations, "operation", name);
  };
  const auto counted = [&](std::string_view name) {
    if (!chip.counter_of(operation(name))) {
      throw TextError(fmt::format("the operation '{}' needs a counter", name));
    }
    return operation(name);
  };
  try {
    shared = require_named(chip.spaces, "scratchpad", "shared");
    control = pipe("control");
    branch = pipe("branch");
    predicate = pipe("predicate");
    integer = pipe("integer");
    logic = find_named(chip.pipes, "logic").value_or(integer);
    vector = pipe("vector");
    transcendental = pipe("transcendental");
    shuffle = pipe("shuffle");
    matrix = pipe("matrix");
    load = operation("load");
    store = operation("store");
    shared_load = operation("shared_load");
    shared_store = operation("shared_store");
    barrier_use = operation("barrier_use");
    barrier_end = operation("barrier_end");

    async_load = counted("async_load");
    bulk_load = operation("tensor");
    bulk_store = counted("async_store");
    bulk_store_read = counted("async_store_read");
    unused_load = find_named(chip.operations, "unused_load");
    remote_store = find_named(chip.operations, "remote_store");
    if (chip.isa == "sm_90a") wgmma = counted("wgmma");
    if (const auto space = find_named(chip.spaces, "tmem")) {
      tmem = {*space,
              operation("tmem_allocate"),
              counted("tmem_load"),
              counted("tmem_store"),
              counted("tmem_copy"),
              counted("mma"),
              counted("mma_operand"),
              counted("mma_commit")};
    }
  } catch (const TextError& error) {
    throw InputError({chip.name}, error.what());
  }
}

std::uint32_t Target::matrix_cycles(double flops, unsigned bits) const {
  const Machine::Pipe& pipe = machine.pipes[matrix];
  const auto rate = pipe.flops.find(fmt::format("f{}", bits));
  if (rate == pipe.flops.end()) return pipe.cycles;
  return static_cast<std::uint32_t>(std::clamp(std::ceil(flops / rate->second), 1.0, 1e9));
}

}  // namespace inflight::ptx
