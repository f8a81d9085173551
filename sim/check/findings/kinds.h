#pragma once

#include <string_view>

/// The kinds of finding. A chip's `ordering` rules and the front ends add their own, and
/// replay/kinds.cpp lists them all.
namespace inflight::check::kind {

constexpr std::string_view kReadAfterWrite = "raw";
constexpr std::string_view kWriteAfterRead = "war";
constexpr std::string_view kWriteAfterWrite = "waw";
constexpr std::string_view kReplicatedStore = "replicated-store";
constexpr std::string_view kUnwrittenRead = "unwritten-read";
constexpr std::string_view kMissingWriteBack = "missing-write-back";
constexpr std::string_view kMissingInvalidation = "missing-invalidation";
constexpr std::string_view kFlagScope = "flag-scope";
constexpr std::string_view kReplay = "replay";
constexpr std::string_view kInterlock = "interlock";
constexpr std::string_view kOvertakenAlu = "overtaken-alu";
constexpr std::string_view kBarrierMisuse = "barrier-misuse";
constexpr std::string_view kMissedPhase = "missed-phase";
constexpr std::string_view kSemaphoreLeftover = "semaphore-leftover";
constexpr std::string_view kAllocation = "allocation";
constexpr std::string_view kForeignLanes = "foreign-lanes";
constexpr std::string_view kPeerEnded = "peer-ended";
constexpr std::string_view kDeadlock = "deadlock";
constexpr std::string_view kUnknownAddress = "unknown-address";
constexpr std::string_view kNotUnderstood = "not-understood";
constexpr std::string_view kEndlessLoop = "endless-loop";
constexpr std::string_view kUnsupported = "unsupported";
constexpr std::string_view kUnexplored = "unexplored";
constexpr std::string_view kOpenGrid = "open-grid";
constexpr std::string_view kRefused = "refused";
constexpr std::string_view kStrictWait = "strict-wait";

}  // namespace inflight::check::kind
