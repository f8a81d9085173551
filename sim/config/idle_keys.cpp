#include "config/idle_keys.h"

#include "config/schema.h"
#include "text/strings.h"

namespace inflight::config {

bool is_idle(std::string_view path, const Machine& machine) {
  const std::string_view key = find_key(path)->pattern;
  const std::vector<std::string_view> parts = split(path, '.');
  const bool runs_mosaic = machine.isa == "mosaic";
  if (is_one_of(key, {"unit.unhidden_work", "unit.spill_bandwidth", "windows.buffers",
                      "coprocessor.units", "coprocessor.simds"}))
    return !runs_mosaic;
  if (is_one_of(key, {"pipes.*.width", "pipes.*.weight_rows"}))
    return !runs_mosaic || parts[1] != "matrix";
  if (is_one_of(key, {"unit.wave_size", "unit.register_step", "sync.pending_bits"}))
    return runs_mosaic;
  if (key == "unit.vector_registers") return runs_mosaic && machine.unit.spill_bandwidth == 0;
  if (key == "unit.issue_width") return machine.unit.waves_per_simd == 1;
  if (key == "dispatch.partitions") return machine.units == 1;
  if (key == "l2.merge_window") return machine.l2()->array_bandwidth == 0;
  return false;
}

}  // namespace inflight::config
