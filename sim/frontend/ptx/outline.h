#pragma once

#include "frontend/ptx/kernel.h"

namespace inflight::ptx {

std::shared_ptr<const Outline> outline_of(const Kernel& kernel);

}  // namespace inflight::ptx
