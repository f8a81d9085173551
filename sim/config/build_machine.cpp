#include "config/build_machine.h"

#include <fmt/core.h>

#include <bit>

#include "config/schema.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::config {
namespace {

/// Operations are kept in 64-bit sets, and every table is indexed by one byte.
constexpr std::size_t kMaxRows = 64;

class Builder {
 public:
  explicit Builder(const Settings& settings) : settings_(settings) {}

  Machine build() {
    machine_.name = settings_.name();
    machine_.description = text_or("description", "");
    machine_.isa = lower_case(text_or("isa", ""));
    machine_.validated = choice_or("validated", "false") == "true";
    machine_.clock_hz = number("clock");
    machine_.units = count("units");
    read_unit();
    if (!settings_.rows("coprocessor").empty()) {
      machine_.coprocessor = {count("coprocessor.units"), count("coprocessor.simds")};
    }
    machine_.window_buffers = count_or("windows.buffers", 2);
    read_pipes();
    read_spaces();
    read_counters();
    read_engines();
    read_operations();
    read_rules();
    read_memory();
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
                     .branch_latency = count("unit.branch_latency")};
  }

  void read_sync() {
    const std::uint32_t barrier_latency = count("sync.barrier_latency");
    machine_.sync = {
        .barrier_latency = barrier_latency,
        .flag_latency = count("sync.flag_latency"),
        .pending_bits = count_or("sync.pending_bits", 29),
        .arrival_interval = count_or("sync.arrival_interval", 0),
        .memory_barrier_latency = count_or("sync.memory_barrier_latency", barrier_latency),
        .poll_latency = count_or("sync.poll_latency", 0),
        .fence_latency = count_or("sync.fence_latency", 0)};
  }

  void read_pipes() {
    for (const auto& [name, path] : rows("pipes")) {
      Machine::Pipe pipe{name, count(path + ".cycles"), count(path + ".latency"), {}};
      for (const auto& [type, rate] : rows(path + ".flops")) pipe.flops[type] = number(rate);
      machine_.pipes.push_back(std::move(pipe));
    }
  }

  void read_spaces() {
    machine_.spaces.push_back({.name = "global"});
    for (const auto& [name, path] : rows("scratchpads")) {
      if (is_one_of(name, {"global", "registers"})) fail(path + ".size", "that name is taken");
      machine_.spaces.push_back({name, size(path + ".size"), count_or(path + ".step", 1),
                                 count(path + ".banks"), count(path + ".bank_width"),
                                 count_or(path + ".ports", 1), count_or(path + ".lanes", 0),
                                 choice_or(path + ".allocation", "launch") == "explicit",
                                 choice_or(path + ".fill_port", "false") == "true"});
    }
  }

  void read_counters() {
    for (const auto& [name, path] : rows("counters")) {
      Machine::Counter counter{name, count(path + ".max"), std::nullopt};
      if (has(path + ".hold")) counter.hold = count(path + ".hold");
      counter.counts_groups = choice_or(path + ".counts", "operations") == "groups";
      counter.barrier_only = choice_or(path + ".seen_by", "wait") == "barrier";
      counter.shared_by = count_or(path + ".shared_by", 1);
      counter.latency = count_or(path + ".latency", 0);
      machine_.counters.push_back(std::move(counter));
    }
  }

  void read_engines() {
    for (const auto& [name, path] : rows("engines")) {
      machine_.engines.push_back({name, count(path + ".count"), count(path + ".queue_depth"),
                                  number(path + ".bandwidth"), count(path + ".latency"),
                                  count_or(path + ".interval", 0)});
      machine_.engines.back().write_bandwidth = number_or(path + ".write_bandwidth", 0);
      if (has(path + ".backlog")) machine_.engines.back().backlog = count(path + ".backlog");
    }
  }

  void read_operations() {
    for (const auto& [name, path] : rows("operations")) {
      Machine::Operation operation{.name = name,
                                   .engine = row(machine_.engines, "engine", path + ".engine"),
                                   .queue = queue_of(path),
                                   .noun = text_or(path + ".noun", ""),
                                   .own_lanes = choice_or(path + ".lanes", "all") == "own",
                                   .issue_cycles = count_or(path + ".issue", 1)};
      if (const std::string reader = path + ".reads_as"; has(reader)) {
        operation.reads_as = row(machine_.operations, "earlier operation", reader);
        if (!machine_.operations[*operation.reads_as].queue) fail(reader, "it has no counter");
      }
      if (const std::string held = path + ".also_holds"; has(held)) {
        const CounterId counter = row(machine_.counters, "counter", held);
        if (!machine_.counters[counter].hold) fail(held, "that counter has no 'hold'");
        operation.also_holds = counter;
      }
      machine_.operations.push_back(std::move(operation));
    }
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
    const auto queue = static_cast<QueueId>(machine_.queues.size());
    machine_.queues.push_back({counter, !order.empty()});
    if (!order.empty()) queue_by_order_[order] = queue;
    return queue;
  }

  void read_rules() {
    using Rule = Machine::Rule;
    for (const auto& [name, path] : rows("ordering")) {
      Rule rule{.name = name,
                .earlier = operation_set(path + ".earlier"),
                .later = operation_set(path + ".later")};
      if (lower_case(require(path + ".space").value) != "registers") {
        rule.space = row(machine_.spaces, "space", path + ".space");
      }
      const std::string scope = choice_or(path + ".across", "wave");
      if (scope == "barrier") rule.scope = Rule::Scope::barrier;
      if (scope == "unfenced") rule.scope = Rule::Scope::unfenced;
      if (const std::string drain = path + ".through"; has(drain)) {
        if (has(path + ".across")) fail(drain, "it takes the place of 'across'");
        rule.scope = Rule::Scope::drained;
        rule.through = row(machine_.operations, "operation", drain);
        if (!machine_.operations[rule.through].queue) fail(drain, "it has no counter");
      }
      if (choice_or(path + ".bytes", "any") == "same") rule.extent = Rule::Extent::same_bytes;
      const std::string outcome = choice_or(path + ".is", "ordered");
      rule.transitive = outcome == "pipelined";
      if (outcome == "warning") rule.outcome = Rule::Outcome::warning;
      if (outcome == "error") rule.outcome = Rule::Outcome::error;
      machine_.rules.push_back(std::move(rule));
    }
  }

  void read_cache() {
    const double bandwidth = number("l2.bandwidth");
    machine_.l2 = {.size = size("l2.size"),
                   .line = count("l2.line"),
                   .bandwidth = bandwidth,
                   .latency = count("l2.latency"),
                   .write_latency = count_or("l2.write_latency", count("l2.latency")),
                   .array_bandwidth = number_or("l2.array_bandwidth", 0),
                   .merge_window = count_or("l2.merge_window", 0),
                   .write_bandwidth = number_or("l2.write_bandwidth", bandwidth)};
    if (!std::has_single_bit(machine_.l2.line)) fail("l2.line", "it must be a power of two");
  }

  void read_memory() {
    if (!settings_.rows("l2").empty() && size("l2.size") > 0) read_cache();
    machine_.memory = {number("memory.bandwidth"),
                       count("memory.latency"),
                       count_or("memory.load_latency", 0),
                       choice_or("memory.resident", "memory") == "l2",
                       count_or("memory.jitter", 0),
                       count_or("memory.loaded_jitter", count_or("memory.jitter", 0))};
    if (machine_.memory.starts_cached && machine_.l2.size == 0) {
      fail("memory.resident", "the chip has no L2");
    }
    if (!settings_.rows("link").empty()) {
      machine_.link = {number("link.bandwidth"), count("link.latency"),
                       has("link.receive_bandwidth") ? number("link.receive_bandwidth") : 0};
    }
  }

  void read_scatter() {
    for (const auto& [name, path] : rows("scatter.costs")) {
      machine_.scatter.workers = count("scatter.workers");
      machine_.scatter.costs[name] = {count(path + ".setup"), count(path + ".hit"),
                                      count(path + ".miss")};
    }
  }

  /// Each row's name and path.
  std::vector<std::pair<std::string, std::string>> rows(const std::string& table) const {
    std::vector<std::pair<std::string, std::string>> named;
    for (const std::string& name : settings_.rows(table)) {
      named.emplace_back(name, fmt::format("{}.{}", table, name));
    }
    if (named.size() > kMaxRows) {
      throw InputError({settings_.name()}, fmt::format("more than {} {}", kMaxRows, table));
    }
    return named;
  }

  template <typename Id, typename Row>
  Id row(const IdVector<Id, Row>& table, std::string_view what, const std::string& path,
         std::string_view name = {}) const {
    try {
      return require_named(table, what, lower_case(name.empty() ? require(path).value : name));
    } catch (const TextError& error) {
      fail(path, error.what());
    }
  }

  std::uint64_t operation_set(const std::string& path) const {
    std::uint64_t set = 0;
    for (const std::string_view name : split(require(path).value, ',')) {
      set |= std::uint64_t{1} << index_of(row(machine_.operations, "operation", path, name));
    }
    return set;
  }

  bool has(const std::string& path) const { return settings_.find(path) != nullptr; }

  const Setting& require(const std::string& path) const {
    if (const Setting* setting = settings_.find(path)) return *setting;
    const std::string parent = path.substr(0, path.rfind('.') + 1);
    Location where{settings_.all().empty() ? settings_.name() : settings_.all().back().where.file};
    for (const Setting& sibling : settings_.all()) {
      if (!parent.empty() && sibling.path.starts_with(parent)) where = sibling.where;
    }
    throw InputError(where, fmt::format("'{}' is missing", path));
  }

  std::string text_or(const std::string& path, const std::string& fallback) const {
    return has(path) ? require(path).value : fallback;
  }

  std::string choice_or(const std::string& path, const std::string& fallback) const {
    std::string value = lower_case(text_or(path, fallback));
    const std::string_view choices = find_key(path)->choices;
    if (std::ranges::count(split(choices, '|'), value) == 0) {
      fail(path, fmt::format("expected one of {}", choices));
    }
    return value;
  }

  double number(const std::string& path) const {
    const Key& key = *find_key(path);
    const double value = parse(key.type, path);
    if (value < key.least || value > key.most) {
      fail(path, fmt::format("it must be from {} to {}", key.least, key.most));
    }
    return value;
  }

  double parse(Type type, const std::string& path) const {
    const std::string& text = require(path).value;
    const auto expect = [&](const auto& value, std::string_view what) {
      if (!value) fail(path, fmt::format("expected {}", what));
      return static_cast<double>(*value);
    };
    switch (type) {
      case Type::size: return expect(parse_size(text), "a size, such as 64KiB");
      case Type::frequency: return expect(parse_frequency(text), "a frequency, such as 2.4 GHz");
      case Type::real: return expect(parse_real(text), "a number");
      case Type::rate:
        if (const auto per_second = parse_byte_rate(text)) return *per_second / machine_.clock_hz;
        return expect(parse_real(text), "bytes a cycle, or a rate such as 1.2 TB/s");
      default: return expect(parse_integer(text), "a whole number");
    }
  }

  std::uint64_t size(const std::string& path) const {
    return static_cast<std::uint64_t>(number(path));
  }
  std::uint32_t count(const std::string& path) const {
    return static_cast<std::uint32_t>(number(path));
  }
  double number_or(const std::string& path, double fallback) const {
    return has(path) ? number(path) : fallback;
  }
  std::uint32_t count_or(const std::string& path, std::uint32_t fallback) const {
    return has(path) ? count(path) : fallback;
  }

  [[noreturn]] void fail(const std::string& path, const std::string& cause) const {
    const Setting& setting = require(path);
    throw InputError(setting.where,
                     fmt::format("'{}' cannot be '{}': {}", path, setting.value, cause));
  }

  const Settings& settings_;
  Machine machine_;
  std::map<std::string, QueueId> queue_by_order_;
};

}  // namespace

Machine build_machine(const Settings& settings) { return Builder(settings).build(); }

}  // namespace inflight::config
