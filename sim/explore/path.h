#pragma once

#include <boost/unordered_set.hpp>
#include <map>
#include <memory>
#include <set>
#include <vector>
#include "explore/conditions.h"
#include "explore/spacing.h"
#include "explore/term_memory.h"
#include "explore/trail.h"
#include "op/input.h"

namespace inflight::explore {

/// What the waves of one replay in a search share, and what is left of it afterwards.
struct Path {
  struct Workgroup {
    Trail trail;
    std::map<SpaceId, TermMemory> scratchpads = {};
  };

  const Launch& launch;
  std::shared_ptr<Conditions> conditions;
  TermMemory global;
  /// By region, how many writes it has had.
  std::map<std::uint64_t, std::uint64_t> versions = {};
  /// The regions that have been written at addresses that are not known.
  std::set<std::uint64_t> spoilt = {};
  std::map<WorkgroupIndex, Workgroup> workgroups = {};
  Spacing spacing = {};
  /// The terms whose calls have had their operands pinned.
  boost::unordered_set<std::uint64_t> vetted = {};

  /// As `--branch` would give them, by line and wave.
  std::map<unsigned, std::map<WaveIndex, BranchSides>> sides = {};
  /// The lines that read bytes which nothing wrote. A term's mark is a place in this, from 1.
  std::vector<unsigned> unwritten_reads = {};
  /// For each such line whose value is used, the first use and its line.
  std::map<unsigned, std::pair<std::string_view, unsigned>> unwritten_uses = {};
  /// Data that a plain replay cannot do without, whether or not any fork turns on it.
  std::vector<Term> required = {};
  /// The lines at which some wave aborted the kernel, which is no hazard.
  std::set<unsigned> aborts = {};
  /// What each wave that gave up would have had to know.
  InputSet lacked = 0;
};

}  // namespace inflight::explore
