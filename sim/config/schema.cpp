#include "config/schema.h"

#include "text/strings.h"

namespace inflight::config {
namespace {

constexpr double kMaxLatency = 1e7;
constexpr double kMinRate = 1e-3;
constexpr double kMaxRate = 1e9;

constexpr Key kKeys[] = {
    {"description", Type::text},
    {"isa", Type::text},
    {"validated", Type::choice, 0, 0, "true|false"},
    {"error", Type::real, 0, 1000},
    {"clock", Type::frequency, 1e3, 1e12},
    {"clock_step", Type::real, 0, 0.3},
    {"clock_droop", Type::real, 0, 0.65},
    {"clock_ramp", Type::real, 0, 1e9},
    {"units", Type::integer, 1, 16384},
    {"unit.simds", Type::integer, 1, 64},
    {"unit.wave_size", Type::integer, 1, 64},
    {"unit.waves_per_simd", Type::integer, 1, 64},
    {"unit.max_workgroups", Type::integer, 1, 1024},
    {"unit.max_workgroup_waves", Type::integer, 1, 64},
    {"unit.vector_registers", Type::integer, 1, 65536},
    {"unit.register_step", Type::integer, 1, 1024},
    {"unit.issue_width", Type::integer, 1, 16},
    {"unit.branch_latency", Type::integer, 0, kMaxLatency},
    {"unit.unhidden_work", Type::real, 0, 1},
    {"unit.spill_bandwidth", Type::rate, kMinRate, kMaxRate},
    {"dispatch.partitions", Type::integer, 1, 16384},
    {"dispatch.latency", Type::integer, 0, kMaxLatency},
    {"dispatch.launch", Type::integer, 0, kMaxLatency},
    {"dispatch.interval", Type::real, 0, kMaxLatency},
    {"coprocessor.units", Type::integer, 1, 64},
    {"coprocessor.simds", Type::integer, 1, 64},
    {"windows.buffers", Type::integer, 1, 64},
    {"pipes.*.cycles", Type::integer, 1, 65536},
    {"pipes.*.latency", Type::integer, 1, kMaxLatency},
    {"pipes.*.flops.*", Type::real, kMinRate, kMaxRate},
    {"pipes.*.width", Type::integer, 1, 65536},
    {"pipes.*.weight_rows", Type::integer, 0, 65536},
    {"pipes.*.also_holds", Type::name},
    {"scratchpads.*.size", Type::size, 1, 0x1p32},
    {"scratchpads.*.step", Type::size, 1, 0x1p24},
    {"scratchpads.*.banks", Type::integer, 1, 65536},
    {"scratchpads.*.bank_width", Type::size, 1, 65536},
    {"scratchpads.*.ports", Type::integer, 1, 64},
    {"scratchpads.*.lanes", Type::integer, 1, 65536},
    {"scratchpads.*.allocation", Type::choice, 0, 0, "launch|explicit"},
    {"scratchpads.*.fill_port", Type::choice, 0, 0, "true|false"},
    {"counters.*.counts", Type::choice, 0, 0, "operations|groups"},
    {"counters.*.seen_by", Type::choice, 0, 0, "wait|barrier"},
    {"counters.*.shared_by", Type::integer, 1, 64},
    {"counters.*.latency", Type::integer, 0, kMaxLatency},
    {"counters.*.max", Type::integer, 2, 65535},
    {"counters.*.hold", Type::integer, 0, kMaxLatency},
    {"counters.*.guards", Type::choice, 0, 0, "replay|sources|results"},
    {"counters.*.spares", Type::names},
    {"engines.*.count", Type::integer, 1, 64},
    {"engines.*.queue_depth", Type::integer, 1, 65536},
    {"engines.*.bandwidth", Type::rate, kMinRate, kMaxRate},
    {"engines.*.latency", Type::integer, 0, kMaxLatency},
    {"engines.*.interval", Type::integer, 0, kMaxLatency},
    {"engines.*.backlog", Type::integer, 0, kMaxLatency},
    {"engines.*.write_bandwidth", Type::rate, kMinRate, kMaxRate},
    {"engines.*.simd_queue_depth", Type::integer, 1, 65536},
    {"engines.*.issue_share", Type::real, 0, 0.9},
    {"engines.*.frees_slot", Type::choice, 0, 0, "completed|acknowledged"},
    {"engines.*.acknowledge_latency", Type::integer, 0, kMaxLatency},
    {"engines.*.cache_size", Type::size, 0, 0x1p24},
    {"engines.*.cache_line", Type::size, 16, 4096},
    {"engines.*.cache_latency", Type::integer, 0, kMaxLatency},
    {"engines.*.cache_shares", Type::name},
    {"operations.*.engine", Type::name},
    {"operations.*.issue", Type::integer, 1, kMaxLatency},
    {"operations.*.counter", Type::name},
    {"operations.*.order", Type::name},
    {"operations.*.also_holds", Type::names},
    {"operations.*.cache", Type::name},
    {"operations.*.maintains", Type::choice, 0, 0, "invalidate|write_back|both"},
    {"operations.*.reads_as", Type::name},
    {"operations.*.noun", Type::text},
    {"operations.*.lanes", Type::choice, 0, 0, "all|own"},
    {"ordering.*.space", Type::name},
    {"ordering.*.across", Type::choice, 0, 0, "wave|barrier|unfenced"},
    {"ordering.*.through", Type::name},
    {"ordering.*.bytes", Type::choice, 0, 0, "any|same"},
    {"ordering.*.earlier", Type::names},
    {"ordering.*.later", Type::names},
    {"ordering.*.is", Type::choice, 0, 0, "ordered|pipelined|silent|warning|error"},
    {"levels", Type::names},
    {"l2.size", Type::size, 0, 0x1p33},
    {"l2.line", Type::size, 16, 4096},
    {"l2.bandwidth", Type::rate, kMinRate, kMaxRate},
    {"l2.latency", Type::integer, 1, kMaxLatency},
    {"l2.write_latency", Type::integer, 0, kMaxLatency},
    {"l2.write_bandwidth", Type::rate, kMinRate, kMaxRate},
    {"l2.array_bandwidth", Type::rate, kMinRate, kMaxRate},
    {"l2.merge_window", Type::integer, 0, kMaxLatency},
    {"l2.instances", Type::integer, 1, 16384},
    {"l2.backlog", Type::integer, 0, kMaxLatency},
    {"l2.writes", Type::choice, 0, 0, "through|back"},
    {"caches.*.size", Type::size, 0, 0x1p33},
    {"caches.*.line", Type::size, 16, 4096},
    {"caches.*.bandwidth", Type::rate, kMinRate, kMaxRate},
    {"caches.*.latency", Type::integer, 1, kMaxLatency},
    {"caches.*.write_latency", Type::integer, 0, kMaxLatency},
    {"caches.*.write_bandwidth", Type::rate, kMinRate, kMaxRate},
    {"caches.*.array_bandwidth", Type::rate, kMinRate, kMaxRate},
    {"caches.*.merge_window", Type::integer, 0, kMaxLatency},
    {"caches.*.instances", Type::integer, 1, 16384},
    {"caches.*.backlog", Type::integer, 0, kMaxLatency},
    {"caches.*.writes", Type::choice, 0, 0, "through|back"},
    {"memory.jitter", Type::integer, 0, kMaxLatency},
    {"memory.loaded_jitter", Type::integer, 0, kMaxLatency},
    {"memory.bandwidth", Type::rate, kMinRate, kMaxRate},
    {"memory.latency", Type::integer, 1, kMaxLatency},
    {"memory.load_latency", Type::integer, 0, kMaxLatency},
    {"memory.backlog", Type::integer, 0, kMaxLatency},
    {"memory.resident", Type::choice, 0, 0, "memory|l2"},
    {"link.bandwidth", Type::rate, kMinRate, kMaxRate},
    {"link.latency", Type::integer, 1, kMaxLatency},
    {"link.receive_bandwidth", Type::rate, kMinRate, kMaxRate},
    {"link.topology", Type::choice, 0, 0, "direct|ring|torus2d|torus3d"},
    {"scatter.workers", Type::integer, 1, 64},
    {"scatter.costs.*.setup", Type::integer, 0, kMaxLatency},
    {"scatter.costs.*.hit", Type::integer, 0, kMaxLatency},
    {"scatter.costs.*.miss", Type::integer, 0, kMaxLatency},
    {"sync.barrier_latency", Type::integer, 0, kMaxLatency},
    {"sync.flag_latency", Type::integer, 0, kMaxLatency},
    {"sync.cluster_latency", Type::integer, 0, kMaxLatency},
    {"sync.arrival_interval", Type::integer, 0, kMaxLatency},
    {"sync.memory_barrier_latency", Type::integer, 0, kMaxLatency},
    {"sync.poll_latency", Type::integer, 0, kMaxLatency},
    {"sync.fence_latency", Type::integer, 0, kMaxLatency},
    {"sync.pending_bits", Type::integer, 1, 29},
    {"sync.write_back_scope", Type::choice, 0, 0, "workgroup|cluster|device|system"},
};

std::string filled_in(const Key& key, const std::vector<std::string_view>& path) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(key.pattern, '.')) {
    parts.emplace_back(part == "*" && parts.size() < path.size() ? path[parts.size()] : part);
  }
  return join(parts, ".");
}

}  // namespace

std::span<const Key> all_keys() { return kKeys; }

const Key* find_key(std::string_view path) {
  const std::vector<std::string_view> parts = split(path, '.');
  for (const Key& key : kKeys) {
    if (key.pattern.starts_with(parts.front()) && filled_in(key, parts) == path) return &key;
  }
  return nullptr;
}

std::vector<std::string> keys_like(std::string_view path) {
  const std::vector<std::string_view> parts = split(path, '.');
  std::vector<std::string> keys = {"version", "extends"};
  for (const Key& key : kKeys) keys.push_back(filled_in(key, parts));
  return keys;
}

}  // namespace inflight::config
