#pragma once

#include <string>

#include "profile/profile.h"

namespace inflight::profile {

/// Names what limits a run: a resource that is nearly always busy or, failing that, whatever took
/// most of the waves' time. Starts with "compute", "bandwidth", "latency", "synchronisation" or
/// "issue".
/// `barrier_cycles_on_transfers` are the barrier stalls that a transfer ended.
std::string describe_bound(const Profile& profile, Cycle barrier_cycles_on_transfers);

}  // namespace inflight::profile
