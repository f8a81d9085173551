#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "check/result.h"
#include "config/machine.h"
#include "op/program.h"

namespace inflight::tape {
class Tape;
}

namespace inflight::check {

struct Options {
  /// A workgroup that runs more instructions than this is taken to loop for ever.
  std::uint64_t instruction_limit = 100'000'000;
  /// The check gives up once it has had to keep track of more global memory than this.
  std::uint64_t tracked_bytes_limit = std::uint64_t{64} << 30;
  /// A workgroup is taken to loop for ever, too, once it has sent this many bytes' worth of signals
  /// that no wait has taken. A larger instruction limit raises it in proportion.
  std::uint64_t signal_bytes_limit = std::uint64_t{512} << 20;
  /// Severities that replace a kind's own.
  std::map<std::string, Severity, std::less<>> severities = {};
  /// Errors to pass over, by Finding::line_pair, so that the search goes on beyond them.
  std::set<std::pair<unsigned, unsigned>> accepted = {};
  /// In a launch of at least this many workgroups, one of each class is interpreted for them all.
  std::uint32_t fewest_for_classes = 32;
  /// If not 0, the seed of a random interleaving of the waves. The verdict does not depend on it.
  std::uint32_t shuffle = 0;
  /// The instructions that a search for other paths may run. With 0, it depends on the launch.
  std::uint64_t search_budget = 0;
  /// One wave's transfers on one semaphore are taken to finish in order.
  bool dmas_in_order = false;
  /// How many times each device runs the launch, back to back. Once, if not given.
  std::optional<std::uint32_t> repeats = std::nullopt;
  /// If not empty, only the clusters of these workgroups run.
  std::set<WorkgroupIndex> only = {};
  /// Called now and then with the workgroups that have ended and the instructions that have run.
  std::function<void(std::uint32_t, std::uint64_t)> on_progress = {};
  /// Called after each replay of a search, with the number of those and of the turns still to try.
  std::function<void(std::size_t, std::size_t)> on_search = {};
  /// Sees every Op of one whole pass.
  std::function<void(WaveIndex, const Op&)> on_op = {};
  /// Records the last pass.
  tape::Tape* tape = nullptr;
};

/// Finds what the architecture does not order. Time plays no part.
Result check(const Program& program, const Machine& machine, const Options& options = {});

/// Makes the advice, coverage and warnings of a result hold for another replay of its launch too.
void add_replay(Result& result, const Result& other);
/// Gives a result these findings, at the severities that the options say, and their verdict.
void revise(Result& result, std::vector<Finding> findings, const Options& options);

}  // namespace inflight::check
