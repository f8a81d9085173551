#pragma once

#include <map>
#include <string>
#include "frontend/amdgpu/asm/listing.h"
#include "frontend/simt/lane_tracker.h"

namespace inflight::amdgpu {

/// What terms need to know of an instruction, and its row in the tables does not say.
struct InstructionForm {
  std::string name;
  simt::Meaning meaning;
  /// The modifiers by which its first source comes from other lanes. They are no part of its
  /// meaning.
  std::string lanes;
  /// Each lane's result owes nothing to other lanes, or to which lane it is.
  bool is_lanewise = false;
};

/// Reads them from the listing, each once.
class InstructionForms {
 public:
  explicit InstructionForms(const Listing& listing) : listing_(listing) {}

  /// `half` is 1 for the second half of a dual instruction.
  const InstructionForm& of(std::uint32_t statement, std::size_t half = 0);

 private:
  const Listing& listing_;
  std::map<std::pair<std::uint32_t, std::size_t>, InstructionForm> forms_;
};

}  // namespace inflight::amdgpu
