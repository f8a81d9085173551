#include "cli/plan_flags.h"

namespace inflight::cli {

std::vector<Flag> plan_flags(replay::Plan& plan) {
  std::vector<Flag> flags = request_flags(plan.request);
  for (Flag& flag : flags) {
    if (!replay::Plan::takes_list(flag.names)) continue;
    flag.help += "; 1,5 or 64..512:64 makes several launches";
    flag.take = [&plan, name = flag.names](const std::string& value) {
      plan.apply_list(name, value);
    };
  }
  flags.push_back({"--all-kernels", "", "Give each kernel and function its own verdict",
                   [&plan](const std::string& /*value*/) { plan.all_kernels = true; }});
  return flags;
}

}  // namespace inflight::cli
