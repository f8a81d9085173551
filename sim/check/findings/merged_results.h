#pragma once

#include <map>
#include <set>
#include <tuple>

#include "check/check.h"

namespace inflight::check {

/// Joins the results of several launches of one file into the result that holds for them all.
class MergedResults {
 public:
  /// Launches are numbered from 0, in the order in which they are added.
  void add(const Result& launch);
  /// If `options` ask for them, waits that are stricter than any launch needs become findings.
  Result result(const Program& program, const Options& options) const;

 private:
  void add(const Finding& finding);
  void add(const WaitUse& wait);

  Result totals_;
  std::size_t launches_ = 0;
  std::map<std::tuple<std::string, std::pair<unsigned, unsigned>, std::string>, std::size_t>
      finding_index_;
  std::map<std::pair<unsigned, CounterId>, WaitUse> waits_;
  std::map<std::pair<unsigned, Waypoint::Kind>, bool> waypoints_;
  std::set<std::pair<unsigned, std::string>> assumptions_;
};

}  // namespace inflight::check
