#include "frontend/trace/spelling.h"

#include <fmt/core.h>

#include <boost/algorithm/hex.hpp>

#include "text/strings.h"

namespace inflight::trace {
namespace {

std::string register_clause(std::string_view keyword, std::span<const RegisterRange> ranges) {
  std::vector<std::string> spelt;
  const auto add = [&](char file, int first, int end) {
    if (end <= first) return;
    spelt.push_back(end == first + 1 ? fmt::format("{}{}", file, first)
                                     : fmt::format("{}[{}:{}]", file, first, end - 1));
  };
  for (const RegisterRange range : ranges) {
    constexpr int kFirstVector = RegisterRange::kFirstVector;
    const int end = range.first + range.count;
    add('s', range.first, std::min(end, kFirstVector));
    add('v', std::max(range.first - kFirstVector, 0), end - kFirstVector);
  }
  return spelt.empty() ? "" : fmt::format(" {} {}", keyword, join(spelt));
}

/// How many of `runs`, from the first on, have one size and one distance.
std::size_t regular_rows(std::span<const ByteRange> runs) {
  std::size_t rows = 1;
  while (rows < runs.size() && runs[rows].size() == runs[0].size() &&
         runs[rows].begin - runs[rows - 1].begin == runs[1].begin - runs[0].begin &&
         region_of(runs[rows].begin) == region_of(runs[0].begin)) {
    ++rows;
  }
  return rows;
}

/// The absolute runs of a footprint, cut where they pass from one region to the next.
std::vector<ByteRange> runs_by_region(const Footprint& bytes) {
  std::vector<ByteRange> runs;
  for (const ByteRange& run : bytes.shape->runs) {
    Address next = bytes.base + run.begin;
    for (std::uint64_t left = run.size(); left > 0;) {
      const std::uint64_t size = std::min(left, region_base(region_of(next) + 1) - next);
      runs.push_back({next, next + size});
      next += size;
      left -= size;
    }
  }
  return runs;
}

}  // namespace

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return result + '"';
}

Spelling::Spelling(const Program& program, const Machine& machine)
    : program_(program), machine_(machine), scratchpad_bytes_(program.launch().scratchpad_bytes) {
  scratchpad_bytes_.resize(machine.spaces.size());
  for (const SpaceId space : scratchpad_bytes_.ids()) {
    if (scratchpad_bytes_[space] > 0) buffer(space, 0);
  }
}

std::string Spelling::of(const Op& op) {
  return (op.continues ? "also " : "") +
         std::visit([this](const auto& action) { return this->of(action); }, op.action) +
         register_clause("reads", op.reads) + register_clause("writes", op.writes);
}

std::string Spelling::of(const Compute& compute) const {
  return fmt::format("{} {}, {}{}", compute.holds_wave ? "compute" : "issue",
                     machine_.pipes[compute.pipe].name, compute.cycles,
                     compute.jumps ? " jumps" : "");
}

std::string Spelling::of(const Transfer& transfer) {
  std::string text = "access." + machine_.operations[transfer.operation].name;
  if (!transfer.destination.empty()) text += " to " + place(transfer.destination);
  if (!transfer.source.empty()) text += " from " + place(transfer.source);
  if (transfer.extends || transfer.weight != 1)
    text += fmt::format(" weight {}", transfer.extends ? 0 : transfer.weight);
  if (transfer.atomicity == Transfer::Atomicity::atomic) text += " atomic";
  if (transfer.atomicity == Transfer::Atomicity::signal) text += " signalling";
  if (transfer.scope != MemoryScope::coherent)
    text += fmt::format(" scope {}", kScopeNames[index_of(transfer.scope)]);
  if (transfer.runs_once) text += " once";
  if (transfer.is_uncached) text += " uncached";
  if (transfer.lags) text += " lagging";
  if (transfer.cycles != 0) text += fmt::format(" cycles {}", transfer.cycles);
  if (transfer.barrier) {
    // A payment is no arrival, so it says nothing of the barrier's size.
    Barrier paid = *transfer.barrier;
    paid.members = 0;
    paid.arrived = 0;
    text += " barrier" + barrier(paid);
  }
  if (transfer.multicast != 0) text += fmt::format(" multicast {:#b}", transfer.multicast);
  if (transfer.done) text += " done " + variable(*transfer.done);
  if (transfer.sent) text += " sent " + variable(*transfer.sent);
  if (transfer.amount) text += fmt::format(" amount {}", *transfer.amount);
  if (transfer.contents.shuffle != 0)
    text += fmt::format(" shuffle {:#x}", transfer.contents.shuffle);
  if (transfer.contents.terms) text += fmt::format(" same {}", transfer.contents.terms->front());
  if (transfer.contents.bytes) {
    text += " bytes \"";
    boost::algorithm::hex_lower(*transfer.contents.bytes, std::back_inserter(text));
    text += '"';
  }
  return text;
}

std::string Spelling::of(const Wait& wait) const {
  return fmt::format("wait {}, {}", machine_.counters[wait.counter].name, wait.count);
}

std::string Spelling::of(const Arrive& arrival) {
  std::string text = "arrive" + barrier(arrival.barrier);
  if (arrival.count != 1) text += fmt::format(" count {}", arrival.count);
  if (arrival.bytes != 0) text += fmt::format(" expect {}", arrival.bytes);
  if (arrival.drops) text += " drop";
  if (!arrival.releases) text += " relaxed";
  if (arrival.after) text += " after " + machine_.operations[*arrival.after].name;
  return arrival.sets_members ? text + " resize" : text;
}

std::string Spelling::of(const AwaitPhase& await) {
  std::string text = "await" + barrier(await.barrier);
  if (await.own_phase) text += " own";
  if (await.passing != 0) text += fmt::format(" passing {:#010b}", await.passing);
  return text + register_clause("delivers", {&await.delivers, 1});
}

std::string Spelling::of(const ManageBarrier& manage) {
  static constexpr const char* kNames[] = {"init", "join", "leave", "phase", "phase.relaxed"};
  return kNames[index_of(manage.action)] + barrier(manage.barrier);
}

std::string Spelling::of(const Signal& signal) {
  if (signal.variable.kind == SyncVariable::Kind::rendezvous) return "sync";
  static constexpr const char* kNames[] = {"signal",     "set",       "signal.min", "signal.max",
                                           "signal.and", "signal.or", "signal.xor", "signal.swap"};
  std::string text = fmt::format("{} {}, {}", kNames[index_of(signal.update)],
                                 variable(signal.variable), signal.value);
  if (signal.update == Signal::Update::swap_if_equal)
    text += fmt::format(" if {}", signal.expected);
  if (!signal.releases) text += " relaxed";
  if (signal.fetches && !signal.acquires) text += " deferred";
  return signal.fetches ? text + " fetch" : text;
}

std::string Spelling::of(const AwaitValue& await) {
  const std::string name = variable(await.variable);
  if (await.takes) return fmt::format("take {}, {}", name, await.least);
  const char* const clause = await.acquires ? "" : " deferred";
  if (await.most == AwaitValue::kUnbounded) {
    return fmt::format("poll {}, {} {}{}", name, await.outside ? "<" : ">=", await.least, clause);
  }
  return fmt::format("poll {}, {}in {} .. {}{}", name, await.outside ? "not " : "",
                     std::max(await.least, AwaitValue::kLowest), await.most + 1, clause);
}

std::string Spelling::place(const Footprint& bytes) {
  std::string text = pieces(bytes) + (bytes.is_upper_bound ? " perhaps" : "");
  return bytes.peer ? text + peer(*bytes.peer) : text;
}

std::string Spelling::pieces(const Footprint& bytes) {
  if (!bytes.is_bounded()) {
    return fmt::format("{} at unknown size {}", buffer(bytes.space, bytes.region), bytes.bytes());
  }
  if (bytes.space != SpaceId::global) {
    scratchpad_bytes_[bytes.space] = std::max(scratchpad_bytes_[bytes.space], bytes.end());
  }
  const std::vector<ByteRange> all = runs_by_region(bytes);
  std::vector<std::string> spelt;
  for (std::span<const ByteRange> runs = all; !runs.empty();) {
    const std::uint64_t region = region_of(runs[0].begin);
    const std::size_t rows = regular_rows(runs);
    spelt.push_back(fmt::format("{} at {} size {}", buffer(bytes.space, region),
                                runs[0].begin - region_base(region), runs[0].size()));
    if (rows > 1)
      spelt.back() += fmt::format(" rows {} stride {}", rows, runs[1].begin - runs[0].begin);
    runs = runs.subspan(rows);
  }
  return spelt.size() == 1 ? spelt.front() : "{" + join(spelt) + "}";
}

const std::string& Spelling::buffer(SpaceId space, std::uint64_t region) {
  std::string& name = buffers_[{space, region}];
  if (!name.empty()) return name;
  if (space != SpaceId::global) return name = new_name(machine_.spaces[space].name);
  return name = new_name(region == 0 ? "memory" : program_.buffer_name(region));
}

std::string Spelling::barrier(const Barrier& barrier) {
  if (barrier.id == Barrier::kCluster) return " cluster";
  std::string text;
  if (barrier.id != Barrier::kWorkgroup) {
    std::string& name = barriers_[barrier.id];
    if (name.empty()) {
      name = new_name(program_.barrier_name(barrier.id));
      sync_declarations_ += fmt::format("barrier {} members 0{}\n", name,
                                        barrier.in_memory    ? " polled"
                                        : barrier.of_cluster ? " cluster"
                                                             : "");
    }
    text = " " + name + (barrier.peer ? peer(*barrier.peer) : "");
  }
  if (barrier.members != 0) text += fmt::format(" members {}", barrier.members);
  if (barrier.arrived != 0) text += fmt::format(" arrived {}", barrier.arrived);
  return text;
}

std::string Spelling::variable(const SyncVariable& variable) {
  const bool is_flag = variable.kind == SyncVariable::Kind::flag;
  std::string& name = words_[{variable.kind, 0, variable.index}];
  if (name.empty()) {
    name = new_name(is_flag ? "flag" : program_.semaphore_name(variable.index));
    sync_declarations_ +=
        is_flag
            ? fmt::format("flag {} at {:#x} = {}\n", name, variable.index, variable.initial)
            : fmt::format(
                  "semaphore {} = {}{}\n", name, variable.initial,
                  program_.launch().lasting_semaphores.contains(variable.index) ? " lasting" : "");
  }
  return is_flag ? name : name + peer(variable.owner);
}

std::string Spelling::peer(WorkgroupIndex workgroup) const {
  const Launch& launch = program_.launch();
  std::string text = " on";
  if (launch.devices > 1) text += fmt::format(" device {}", workgroup / launch.workgroups);
  if (launch.devices == 1 || launch.workgroups > 1) {
    text += fmt::format(" workgroup {}", workgroup % launch.workgroups);
  }
  return text;
}

std::string Spelling::new_name(std::string_view wanted) {
  // The suffix keeps every name apart from keywords, registers and the other names.
  std::string stem;
  for (const char c : wanted) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      stem += c;
    } else if (!stem.empty() && stem.back() != '_') {
      stem += '_';
    }
  }
  if (stem.empty() || std::isdigit(static_cast<unsigned char>(stem[0])) != 0) stem.insert(0, "_");
  if (stem.back() != '_') stem += '_';
  return stem + std::to_string(uses_of_stem_[stem]++);
}

std::string Spelling::declarations() const {
  std::string text;
  for (const auto& [key, name] : buffers_) {
    const auto [space, region] = key;
    const std::string& space_name = machine_.spaces[space].name;
    if (space == SpaceId::global) {
      // The last byte of memory would end a buffer at 2^64.
      const Address size = region_base(1) - (region == region_of(UINT64_MAX) ? 1 : 0);
      text += fmt::format("buffer {} global {:#x} at {:#x}\n", name, size, region_base(region));
      continue;
    }
    const auto& launched = program_.launch().scratchpad_bytes;
    const std::uint64_t reserved = index_of(space) < launched.size() ? launched[space] : 0;
    if (reserved == scratchpad_bytes_[space]) {
      text += fmt::format("buffer {} {} {}\n", name, space_name, reserved);
    } else {
      text += fmt::format("buffer {0}_reserved {1} {2}\nbuffer {0} {1} {3} at 0 unreserved\n", name,
                          space_name, reserved, scratchpad_bytes_[space]);
    }
  }
  return text + sync_declarations_;
}

}  // namespace inflight::trace
