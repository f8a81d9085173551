#include "config/build_machine.h"

#include <fmt/core.h>

#include <bit>

#include "config/idle_keys.h"
#include "config/typed_settings.h"
#include "text/strings.h"

namespace inflight::config {
namespace {

using Guard = Machine::Counter::Guard;

class Builder : private TypedSettings {
 public:
  using TypedSettings::TypedSettings;

  using TypedSettings::was_read;

  Machine build() {
    machine_.name = settings().name();
    machine_.description = text_or("description", "");
    machine_.isa = lower_case(text_or("isa", ""));
    machine_.validated = is("validated", "true");
    machine_.clock_hz = number("clock");
    machine_.clock_step = number_or("clock_step", 0);
    machine_.clock_droop = number_or("clock_droop", 0);
    machine_.clock_ramp = number_or("clock_ramp", 0);
    machine_.error = number_or("error", 0);
    machine_.units = count("units");
    read_unit();
    if (has_section("coprocessor")) {
      machine_.coprocessor = {count("coprocessor.units"), count("coprocessor.simds")};
    }
    machine_.window_buffers = count_or("windows.buffers", 2);
    read_counters();
    read_pipes();
    read_spaces();
    read_engines();
    read_operations();
    read_spared_operations();
    machine_.exit = find_named(machine_.operations, "exit");
    read_rules();
    read_memory();
    read_link();
    read_dispatch();
    read_scatter();
    read_sync();
    return std::move(machine_);
  }

 private:
  void read_unit() {
    machine_.unit = {.simds = count("unit.simds"),
                     .wave_size = count("unit.wave_size"),
                     .waves_per_simd = count("unit.waves_per_simd"),
                     .max_workgroups = count("unit.max_workgroups"),
                     .max_workgroup_waves = count("unit.max_workgroup_waves"),
                     .vector_registers = count("unit.vector_registers"),
                     .register_step = count_or("unit.register_step", 1),
                     .issue_width = count("unit.issue_width"),
                     .branch_latency = count("unit.branch_latency"),
                     .unhidden_work = number_or("unit.unhidden_work", 1),
                     .spill_bandwidth = number_or("unit.spill_bandwidth", 0)};
  }

  void read_sync() {
    const std::uint32_t barrier_latency = count("sync.barrier_latency");
    machine_.sync = {
        .barrier_latency = barrier_latency,
        .flag_latency = count("sync.flag_latency"),
        .cluster_latency =
            optional_count("sync.cluster_latency").value_or(count("sync.flag_latency")),
        .pending_bits = count_or("sync.pending_bits", 29),
        .arrival_interval = count_or("sync.arrival_interval", 0),
        .memory_barrier_latency = count_or("sync.memory_barrier_latency", barrier_latency),
        .poll_latency = count_or("sync.poll_latency", 0),
        .fence_latency = count_or("sync.fence_latency", 0)};
    for (std::size_t scope = 0; scope < kScopeNames.size(); ++scope) {
      if (is("sync.write_back_scope", kScopeNames[scope]))
        machine_.sync.write_back_scope = static_cast<MemoryScope>(scope);
    }
  }

  void read_pipes() {
    for (const auto& [name, path] : rows("pipes")) {
      Machine::Pipe pipe{name, count(path + ".cycles"), count(path + ".latency"), {}};
      for (const auto& [type, rate] : rows(path + ".flops")) pipe.flops[type] = number(rate);
      pipe.width = count_or(path + ".width", 0);
      pipe.weight_rows = count_or(path + ".weight_rows", 0);
      if (const std::string held = path + ".also_holds"; has(held)) {
        const CounterId counter = row(machine_.counters, "counter", held);
        if (machine_.counters[counter].guard != Guard::results)
          fail(held, "that counter does not guard results");
        pipe.also_holds = add_queue(held, counter, true);
      }
      machine_.pipes.push_back(std::move(pipe));
    }
  }

  void read_spaces() {
    machine_.spaces.push_back({.name = "global"});
    for (const auto& [name, path] : rows("scratchpads")) {
      if (is_one_of(name, {"global", "registers"})) fail(path + ".size", "that name is taken");
      machine_.spaces.push_back({.name = name,
                                 .size = size(path + ".size"),
                                 .step = count_or(path + ".step", 1),
                                 .banks = count(path + ".banks"),
                                 .bank_width = count(path + ".bank_width"),
                                 .ports = count_or(path + ".ports", 1),
                                 .lanes = count_or(path + ".lanes", 0),
                                 .needs_allocation = is(path + ".allocation", "explicit"),
                                 .has_fill_port = is(path + ".fill_port", "true")});
    }
  }

  void read_counters() {
    for (const auto& [name, path] : rows("counters")) {
      machine_.counters.push_back({.name = name,
                                   .max = count(path + ".max"),
                                   .hold = optional_count(path + ".hold"),
                                   .counts_groups = is(path + ".counts", "groups"),
                                   .barrier_only = is(path + ".seen_by", "barrier"),
                                   .shared_by = count_or(path + ".shared_by", 1),
                                   .latency = count_or(path + ".latency", 0),
                                   .guard = guard_of(path + ".guards")});
      if (has(path + ".guards") && !has(path + ".hold"))
        fail(path + ".guards", "that takes a 'hold'");
    }
  }

  Guard guard_of(const std::string& path) const {
    if (!has(path)) return Guard::none;
    return is(path, "replay")    ? Guard::replay
           : is(path, "sources") ? Guard::sources
                                 : Guard::results;
  }

  void read_spared_operations() {
    for (Machine::Counter& counter : machine_.counters) {
      if (const std::string path = "counters." + counter.name + ".spares"; has(path))
        counter.spared = operation_set(path);
    }
  }

  void read_engines() {
    for (const auto& [name, path] : rows("engines")) {
      machine_.engines.push_back({.name = name,
                                  .count = count(path + ".count"),
                                  .queue_depth = count(path + ".queue_depth"),
                                  .bandwidth = number(path + ".bandwidth"),
                                  .latency = count(path + ".latency"),
                                  .interval = count_or(path + ".interval", 0),
                                  .backlog = optional_count(path + ".backlog"),
                                  .write_bandwidth = number_or(path + ".write_bandwidth", 0),
                                  .simd_queue_depth = optional_count(path + ".simd_queue_depth"),
                                  .issue_share = number_or(path + ".issue_share", 0),
                                  .cache = read_engine_cache(path)});
      if (is(path + ".frees_slot", "acknowledged")) {
        machine_.engines.back().acknowledgement = count_or(path + ".acknowledge_latency", 0);
      }
    }
  }

  std::optional<Machine::Engine::Cache> read_engine_cache(const std::string& path) const {
    if (!has(path + ".cache_size") || size(path + ".cache_size") == 0) return std::nullopt;
    Machine::Engine::Cache cache{size(path + ".cache_size"), line_size(path + ".cache_line"),
                                 count(path + ".cache_latency")};
    if (has(path + ".cache_shares"))
      cache.shares = row(machine_.spaces, "scratchpad", path + ".cache_shares");
    return cache;
  }

  std::uint32_t line_size(const std::string& path) const {
    if (!std::has_single_bit(count(path))) fail(path, "it must be a power of two");
    return count(path);
  }

  void read_operations() {
    for (const auto& [name, path] : rows("operations")) {
      Machine::Operation operation{.name = name,
                                   .engine = row(machine_.engines, "engine", path + ".engine"),
                                   .queue = queue_of(path),
                                   .noun = text_or(path + ".noun", ""),
                                   .own_lanes = is(path + ".lanes", "own"),
                                   .issue_cycles = count_or(path + ".issue", 1),
                                   .cache = lower_case(text_or(path + ".cache", ""))};
      if (const std::string upkeep = path + ".maintains"; has(upkeep)) {
        if (operation.cache.empty()) fail(upkeep, "that takes a 'cache'");
        operation.invalidates = !is(upkeep, "write_back");
        operation.writes_back = !is(upkeep, "invalidate");
      }
      if (const std::string reader = path + ".reads_as"; has(reader)) {
        operation.reads_as = row(machine_.operations, "earlier operation", reader);
        if (!machine_.operations[*operation.reads_as].queue) fail(reader, "it has no counter");
      }
      if (has(path + ".also_holds")) read_holds(path + ".also_holds", operation);
      if (operation.reads_as && operation.queue) {
        machine_.counters[machine_.queues[*operation.queue].counter].implies =
            machine_.counter_of(*operation.reads_as);
      }
      machine_.operations.push_back(std::move(operation));
    }
  }

  /// An engine reads registers in order, unless its operations complete in none.
  void read_holds(const std::string& path, Machine::Operation& operation) {
    const bool in_order = !operation.queue || machine_.queues[*operation.queue].in_order;
    for (const std::string_view name : split(text(path), ',')) {
      const CounterId counter = row(machine_.counters, "counter", path, name);
      if (!machine_.counters[counter].hold) fail(path, "that counter has no 'hold'");
      const auto [entry, is_new] = hold_queues_.try_emplace({counter, operation.engine, in_order});
      if (is_new) entry->second = add_queue(path, counter, in_order);
      operation.also_holds.push_back(entry->second);
    }
  }

  QueueId add_queue(const std::string& path, CounterId counter, bool in_order) {
    if (machine_.queues.size() == kMaxRows)
      fail(path, "the chip has more than 64 orders of completion");
    machine_.queues.push_back({counter, in_order});
    return static_cast<QueueId>(machine_.queues.size() - 1);
  }

  std::optional<QueueId> queue_of(const std::string& operation) {
    const std::string order = lower_case(text_or(operation + ".order", ""));
    if (order.empty() && !has(operation + ".counter")) return std::nullopt;
    const CounterId counter = row(machine_.counters, "counter", operation + ".counter");
    if (machine_.counters[counter].hold) {
      fail(operation + ".counter", "a counter with 'hold' completes nothing; use 'also_holds'");
    }
    if (const auto shared = queue_by_order_.find(order); shared != queue_by_order_.end()) {
      if (machine_.queues[shared->second].counter != counter) {
        fail(operation + ".order", "operations of one order must share a counter");
      }
      return shared->second;
    }
    const QueueId queue = add_queue(operation + ".counter", counter, !order.empty());
    if (!order.empty()) queue_by_order_[order] = queue;
    return queue;
  }

  void read_rules() {
    using Rule = Machine::Rule;
    for (const auto& [name, path] : rows("ordering")) {
      Rule rule{.name = name,
                .earlier = operation_set(path + ".earlier"),
                .later = operation_set(path + ".later")};
      if (lower_case(text(path + ".space")) != "registers") {
        rule.space = row(machine_.spaces, "space", path + ".space");
      }
      if (is(path + ".across", "barrier")) rule.scope = Rule::Scope::barrier;
      if (is(path + ".across", "unfenced")) rule.scope = Rule::Scope::unfenced;
      if (const std::string drain = path + ".through"; has(drain)) {
        if (has(path + ".across")) fail(drain, "it takes the place of 'across'");
        rule.scope = Rule::Scope::drained;
        rule.through = row(machine_.operations, "operation", drain);
        if (!machine_.operations[rule.through].queue) fail(drain, "it has no counter");
      }
      if (is(path + ".bytes", "same")) rule.extent = Rule::Extent::same_bytes;
      rule.transitive = is(path + ".is", "pipelined");
      if (is(path + ".is", "silent")) rule.outcome = Rule::Outcome::silent;
      if (is(path + ".is", "warning")) rule.outcome = Rule::Outcome::warning;
      if (is(path + ".is", "error")) rule.outcome = Rule::Outcome::error;
      machine_.rules.push_back(std::move(rule));
    }
  }

  Machine::Cache read_cache(const std::string& name, const std::string& path) const {
    const double bandwidth = number(path + ".bandwidth");
    const std::uint32_t latency = count(path + ".latency");
    Machine::Cache cache{.name = name,
                         .instances = count_or(path + ".instances", 1),
                         .size = size(path + ".size"),
                         .line = line_size(path + ".line"),
                         .bandwidth = bandwidth,
                         .latency = latency,
                         .write_latency = count_or(path + ".write_latency", latency),
                         .array_bandwidth = number_or(path + ".array_bandwidth", 0),
                         .merge_window = count_or(path + ".merge_window", 0),
                         .write_bandwidth = number_or(path + ".write_bandwidth", bandwidth),
                         .backlog = optional_count(path + ".backlog"),
                         .always_hits = is("memory.resident", name) && name == "l2",
                         .writes_back = is(path + ".writes", "back")};
    if (!machine_.caches.empty() && machine_.caches.back().instances % cache.instances != 0) {
      fail(path + ".instances",
           fmt::format("it must divide the {} of {}, the level before",
                       machine_.caches.back().instances, machine_.caches.back().name));
    }
    return cache;
  }

  void read_levels() {
    std::vector<std::string> known = settings().rows("caches");
    for (const auto& [name, path] : rows("caches")) {
      if (is_one_of(name, {"l2", "memory"})) fail(path + ".size", "that name is taken");
      if (!has("levels")) fail(path + ".size", "no 'levels' says where this cache stands");
    }
    if (has_section("l2")) known.emplace_back("l2");
    if (known.empty() && !has("levels")) return;
    if (has_section("l2") && size("l2.size") == 0) return;

    const std::string listed = lower_case(text_or("levels", "l2"));
    const std::vector<std::string_view> levels = split(listed, ',');
    if (levels.size() > Machine::Cache::kMaxLevels) {
      fail("levels", fmt::format("more than the limit of {} levels", Machine::Cache::kMaxLevels));
    }
    for (const std::string_view level : levels) {
      const std::string name(level);
      if (std::ranges::count(known, name) == 0) {
        fail("levels", fmt::format("the chip has no cache '{}'{}", name, suggestion(name, known)));
      }
      if (std::ranges::count(levels, level) > 1) fail("levels", name + " is there twice");
      const std::string path = name == "l2" ? name : "caches." + name;
      if (size(path + ".size") > 0) machine_.caches.push_back(read_cache(name, path));
    }
  }

  void read_memory() {
    read_levels();
    const std::uint32_t jitter = count_or("memory.jitter", 0);
    machine_.memory = {.bandwidth = number("memory.bandwidth"),
                       .latency = count("memory.latency"),
                       .load_latency = count_or("memory.load_latency", 0),
                       .jitter = jitter,
                       .loaded_jitter = count_or("memory.loaded_jitter", jitter),
                       .backlog = optional_count("memory.backlog")};
    if (is("memory.resident", "l2") && machine_.l2() == nullptr) {
      fail("memory.resident", "the chip has no L2");
    }
  }

  void read_dispatch() {
    machine_.dispatch = {.partitions = count_or("dispatch.partitions", 1),
                         .latency = count_or("dispatch.latency", 0),
                         .launch = count_or("dispatch.launch", 0),
                         .interval = number_or("dispatch.interval", 0)};
  }

  void read_link() {
    if (!has_section("link")) return;
    machine_.link = {number("link.bandwidth"), count("link.latency"),
                     number_or("link.receive_bandwidth", 0)};
    if (is("link.topology", "ring")) machine_.link.dimensions = 1;
    if (is("link.topology", "torus2d")) machine_.link.dimensions = 2;
    if (is("link.topology", "torus3d")) machine_.link.dimensions = 3;
  }

  void read_scatter() {
    for (const auto& [name, path] : rows("scatter.costs")) {
      machine_.scatter.workers = count("scatter.workers");
      machine_.scatter.costs[name] = {count(path + ".setup"), count(path + ".hit"),
                                      count(path + ".miss")};
    }
  }

  template <typename Id, typename Row>
  Id row(const IdVector<Id, Row>& table, std::string_view what, const std::string& path,
         std::string_view name = {}) const {
    try {
      return require_named(table, what, lower_case(name.empty() ? text(path) : name));
    } catch (const TextError& error) {
      fail(path, error.what());
    }
  }

  std::uint64_t operation_set(const std::string& path) const {
    std::uint64_t set = 0;
    for (const std::string_view name : split(text(path), ',')) {
      set |= std::uint64_t{1} << index_of(row(machine_.operations, "operation", path, name));
    }
    return set;
  }

  Machine machine_;
  std::map<std::string, QueueId> queue_by_order_;
  std::map<std::tuple<CounterId, EngineId, bool>, QueueId> hold_queues_;
};

}  // namespace

Machine build_machine(const Settings& settings) { return Builder(settings).build(); }

std::vector<std::string> idle_keys(const Settings& settings, std::vector<std::string> paths) {
  Builder builder(settings);
  const Machine machine = builder.build();
  std::erase_if(paths, [&](const std::string& path) {
    return builder.was_read(path) && !is_idle(path, machine);
  });
  return paths;
}

}  // namespace inflight::config
