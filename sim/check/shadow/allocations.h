#pragma once

#include <map>
#include <vector>

#include "check/findings/findings.h"
#include "check/findings/wording.h"

namespace inflight::check {

/// Holds accesses to the parts of a scratchpad that they may reach: the bytes that their workgroup
/// has allocated and, for some operations, their wave's own lanes.
class Allocations {
 public:
  Allocations(const Machine& machine, const Wording& wording, Findings& findings)
      : machine_(machine), wording_(wording), findings_(findings) {}

  void take(WorkgroupIndex workgroup, const Footprint& bytes, const Site& site);
  void give_back(WorkgroupIndex workgroup, const Footprint& bytes);
  void use(const Touch& touch) {
    const Machine::Space& space = machine_.spaces[touch.bytes.space];
    if (!space.needs_allocation && space.lanes == 0) return;
    if (touch.bytes.unknown != 0) return report_unlocated(touch);
    if (space.needs_allocation) require_allocated(touch);
    if (space.lanes != 0) require_own_lanes(touch);
  }
  /// A wave was not followed to its end, so it may yet have freed what is held.
  void abandon(WorkgroupIndex workgroup) { workgroups_[workgroup].abandoned = true; }
  /// Reports what the workgroup still holds.
  void retire(WorkgroupIndex workgroup);

 private:
  struct Block {
    SpaceId space;
    ByteRange bytes;
    const Site* site;
  };
  struct Holdings {
    std::vector<Block> blocks;
    bool abandoned = false;
  };

  void require_allocated(const Touch& touch);
  void require_own_lanes(const Touch& touch);
  void report_unlocated(const Touch& touch);
  void report(std::string_view kind, const Site& site, const std::string& message);

  const Machine& machine_;
  const Wording& wording_;
  Findings& findings_;
  std::map<WorkgroupIndex, Holdings> workgroups_;
};

}  // namespace inflight::check
