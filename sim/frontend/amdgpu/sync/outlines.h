#pragma once

#include <map>
#include <memory>
#include <vector>

#include "frontend/simt/coverage.h"

namespace inflight::amdgpu {

class Kernel;

/// The outlines of one kernel and the functions that it calls, each made once.
class Outlines {
 public:
  std::vector<std::shared_ptr<const Outline>> of(Kernel& kernel, const simt::Coverage& coverage);

 private:
  std::map<std::uint32_t, std::shared_ptr<const Outline>> made_;  // by first statement
};

}  // namespace inflight::amdgpu
