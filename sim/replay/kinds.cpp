#include "replay/kinds.h"

#include <fmt/core.h>

#include "check/findings/kinds.h"
#include "replay/formats.h"
#include "text/strings.h"

namespace inflight::replay {
namespace {

using namespace check::kind;

constexpr FindingKind kWaivable[] = {
    {kReadAfterWrite, "Data is read while a write to it may be in flight"},
    {kWriteAfterRead, "Data is overwritten while a read of it may be in flight"},
    {kWriteAfterWrite, "Two writes to the same place may land in either order"},
    {kReplicatedStore, "Several waves run one store on the same bytes, with data that may differ"},
    {kUnwrittenRead, "Bytes that nothing wrote are read, and their value is used"},
    {kMissingWriteBack, "A store is handed to another workgroup while a cache may still hold it"},
    {kMissingInvalidation,
     "Another workgroup's store is read through a cache that was not invalidated"},
    {kFlagScope, "A flag is used by waves that its scope does not take in"},
    {kReplay, "An instruction may be issued again after its registers have changed"},
    {kOvertakenAlu,
     "With an interlock off, a load could return before an earlier ALU instruction is done with "
     "its register"},
    {kInterlock,
     "With an interlock off, a register is used before its counter says that it is safe"},
    {kBarrierMisuse, "A barrier is used in a way that the architecture leaves undefined"},
    {kMissedPhase, "A wave may miss the barrier phase that it waits for"},
    {kSemaphoreLeftover, "A semaphore is not zero at the end"},
    {kAllocation, "Memory that is allocated at run time is misused"},
    {kForeignLanes, "A wave touches lanes of memory that are not its own"},
    {kPeerEnded, "A workgroup may end while another of its cluster uses its memory"},
    {kStrictWait, "A wait is stricter than any launch needs"},
    {kUnknownAddress, "An access whose address is not known could conflict with another"},
    {kOpenGrid, "No grid was given, and neighbouring workgroups would race"},
    {kUnexplored, "The search for other paths ended before it had tried them all"},

};

constexpr FindingKind kCuttingShort[] = {
    {kDeadlock, "Some waves wait for ever"},
    {kNotUnderstood, "What a wave does next is not known"},
    {kEndlessLoop, "A workgroup ran past the limit of instructions"},
    {kUnsupported, "The check cannot settle the order of these signals"},
    {kRefused, "One kernel of several cannot be replayed with these options"},
};

}  // namespace

std::vector<Kind> kinds_on(const Machine& machine) {
  std::vector<Kind> kinds;
  for (const auto& [name, meaning] : kWaivable) {
    kinds.push_back({std::string(name), std::string(meaning)});
  }
  for (const auto& [name, meaning] : front_end_kinds())
    kinds.push_back({std::string(name), std::string(meaning)});
  for (const Machine::Rule& rule : machine.rules) {
    if (rule.outcome == Machine::Rule::Outcome::ordered) continue;
    if (std::ranges::count(kinds, rule.name, &Kind::name) > 0) continue;
    kinds.push_back(
        {rule.name, fmt::format("Two accesses that {} does not promise to order", machine.name)});
  }
  for (const auto& [name, meaning] : kCuttingShort) {
    kinds.push_back({std::string(name), std::string(meaning), true});
  }
  return kinds;
}

void require_valid_severities(const check::Options& options, const Machine& machine) {
  const std::vector<Kind> kinds = kinds_on(machine);
  for (const auto& [name, severity] : options.severities) {
    const auto kind = std::ranges::find(kinds, name, &Kind::name);
    if (kind == kinds.end()) {
      throw InputError(fmt::format("'{}' is no kind of finding: {} has {}", name, machine.name,
                                   join(names_of(kinds))));
    }
    if (kind->cuts_short && severity != check::Severity::error) {
      throw InputError(fmt::format(
          "'{}' cannot be waived: the code after it goes unchecked, so it is never clean", name));
    }
  }
}

}  // namespace inflight::replay
