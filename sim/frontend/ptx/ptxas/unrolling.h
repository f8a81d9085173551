#pragma once

#include <memory>

#include "frontend/ptx/exec/code.h"
#include "op/program.h"

namespace inflight::ptx {

/// ptxas unrolls a short counted loop four times. If the loop only loads and computes, the loads of
/// all four trips go first, and so cost one latency. Here the trips keep their order, but only the
/// loads of every fourth hold up their users, and the loop's exit waits for the rest.
class Unrolling {
 public:
  /// Nothing if the code has no such loop. The loads that nothing waits for go to `spare_register`.
  static std::optional<Unrolling> of(const Code& code, const Function& function,
                                     std::uint16_t spare_register);

  std::unique_ptr<Stream> add_to(std::unique_ptr<Stream> warp) const;

 private:
  class Unrolled;
  enum class Part : std::uint8_t { none, load, branch };

  Unrolling(std::vector<Part> parts, std::uint16_t spare_register)
      : parts_(std::move(parts)), spare_{spare_register, 1} {}

  std::vector<Part> parts_;  // by site
  RegisterRange spare_;
};

}  // namespace inflight::ptx
