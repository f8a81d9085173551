#include "check/classes/territories.h"

#include <algorithm>

namespace inflight::check {

namespace {

/// How far some claims reach: the furthest, and the furthest of any other workgroup.
struct Frontier {
  Address end = 0;
  WorkgroupIndex owner = 0;
  Address others_end = 0;

  Address end_without(WorkgroupIndex workgroup) const {
    return workgroup == owner ? others_end : end;
  }
  void add(Address claim_end, WorkgroupIndex workgroup) {
    if (workgroup != owner) others_end = std::max(others_end, std::min(end, claim_end));
    if (claim_end <= end) return;
    end = claim_end;
    owner = workgroup;
  }
};

}  // namespace

void Territories::add(WorkgroupIndex workgroup, const Footprint& bytes, bool writes) {
  if (is_full()) return;
  for (const ByteRange& run : bytes.shape->runs)
    claims_.push_back({{bytes.base + run.begin, bytes.base + run.end}, workgroup, writes});
}

bool Territories::overlap() {
  std::ranges::sort(claims_, {}, [](const Claim& claim) { return claim.bytes.begin; });
  Frontier touched;
  Frontier written;
  for (const auto& [bytes, workgroup, writes] : claims_) {
    if ((writes ? touched : written).end_without(workgroup) > bytes.begin) return true;
    touched.add(bytes.end, workgroup);
    if (writes) written.add(bytes.end, workgroup);
  }
  return false;
}

}  // namespace inflight::check
