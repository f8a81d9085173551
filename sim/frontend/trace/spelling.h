#pragma once

#include <map>
#include <string>

#include "config/machine.h"
#include "op/program.h"
#include "state/sync_variables.h"

namespace inflight::trace {

/// `text` as a string of the trace language, on one line.
std::string in_quotes(std::string_view text);

/// Spells Ops as statements, and declares the names that it used.
class Spelling {
 public:
  Spelling(const Program& program, const Machine& machine);

  std::string of(const Op& op);
  std::string declarations() const;

 private:
  std::string of(const Compute& compute) const;
  std::string of(const Transfer& transfer);
  std::string of(const Wait& wait) const;
  std::string of(const Arrive& arrival);
  std::string of(const AwaitPhase& await);
  std::string of(const ManageBarrier& manage);
  std::string of(const Signal& signal);
  std::string of(const AwaitValue& await);
  std::string of(const Commit& commit) const {
    return "commit " + machine_.counters[commit.counter].name;
  }
  std::string of(const Allocate& allocate) {
    return (allocate.frees ? "free " : "alloc ") + place(allocate.bytes);
  }
  static std::string of(const Fence& /*fence*/) { return "fence"; }
  static std::string of(const Alias& /*alias*/) { return "alias"; }
  std::string of(const Peek& peek) {
    return "peek " + variable(peek.variable) + (peek.acquires ? "" : " deferred");
  }
  static std::string of(const Acquire& /*acquire*/) { return "acquire"; }
  static std::string of(const Part& /*part*/) { return "part"; }
  std::string of(const Interlock& interlock) const {
    return "interlock " + machine_.counters[interlock.counter].name +
           (interlock.is_on ? " on" : " off");
  }
  static std::string of(const Sleep& sleep) { return "sleep " + std::to_string(sleep.cycles); }
  static std::string of(const GiveUp& give_up) { return "give_up " + in_quotes(give_up.reason); }
  static std::string of(const End& /*end*/) { return "end"; }

  std::string place(const Footprint& bytes);
  std::string pieces(const Footprint& bytes);
  const std::string& buffer(SpaceId space, std::uint64_t region);
  std::string barrier(const Barrier& barrier);
  std::string variable(const SyncVariable& variable);
  std::string peer(WorkgroupIndex workgroup) const;
  /// A fresh name, as like `wanted` as the language allows.
  std::string new_name(std::string_view wanted);

  const Program& program_;
  const Machine& machine_;
  IdVector<SpaceId, std::uint64_t> scratchpad_bytes_;
  std::map<std::pair<SpaceId, std::uint64_t>, std::string> buffers_;  // by space and region
  std::map<std::uint32_t, std::string> barriers_;
  std::map<state::VariableKey, std::string> words_;  // with no owner
  std::map<std::string, unsigned> uses_of_stem_;
  std::string sync_declarations_;
};

}  // namespace inflight::trace
