#pragma once

#include <memory>

#include "frontend/amdgpu/listing.h"
#include "op/input.h"

namespace inflight::amdgpu {

/// Throws TextError if the machine cannot run AMDGPU code.
std::unique_ptr<Program> make_program(const Listing& listing, const Listing::Function& function,
                                      const Machine& machine, const LaunchOptions& options);

}  // namespace inflight::amdgpu
