#include "frontend/trace/outline_recorder.h"

#include <algorithm>
#include "frontend/simt/outline.h"
#include "text/strings.h"

namespace inflight::trace {

namespace {

using Described = inflight::Outline::Step;

std::uint8_t memory_of(const Footprint& bytes) {
  if (bytes.empty()) return inflight::Outline::kNoMemory;
  return bytes.space == SpaceId::global ? inflight::Outline::kGlobal
                                        : inflight::Outline::kScratchpad;
}

template <typename Ranges>
void add_new(Ranges& known, std::span<const RegisterRange> ranges) {
  for (const RegisterRange range : ranges) {
    if (std::ranges::count(known, range) == 0) known.push_back(range);
  }
}

void add_wait(Described& step, const Wait& wait) {
  const auto same = std::ranges::find(step.waits, wait.counter, &Wait::counter);
  if (same == step.waits.end()) return step.waits.push_back(wait);
  same->count = std::max(same->count, wait.count);
}

}  // namespace

OutlineRecorder::OutlineRecorder(const Script& script)
    : script_(script),
      steps_(script.has_tests ? script.steps.size() : 0),
      has_run_(steps_.size()) {}

void OutlineRecorder::add(std::size_t step, const Op& op) {
  const Machine& machine = script_.machine;
  Described& described = steps_[step];
  add_new(described.reads, op.reads);
  add_new(described.writes, op.writes);
  if (const auto* transfer = std::get_if<Transfer>(&op.action)) {
    const inflight::Outline::Queues queue = simt::queues_of(machine, transfer->operation);
    described.issues |=
        queue | simt::queues_of(machine, machine.operations[transfer->operation].reads_as);
    if (queue != 0 && !transfer->extends &&
        !machine.counters[*machine.counter_of(transfer->operation)].counts_groups)
      described.counts |= queue;
    described.issues |= simt::holds_of(machine, transfer->operation);
    if (!transfer->extends) described.counts |= simt::holds_of(machine, transfer->operation);
    described.loads |= memory_of(transfer->source);
    described.stores |= memory_of(transfer->destination);
    described.is_copy |= transfer->is_copy() || transfer->cycles != 0;
  } else if (const auto* compute = std::get_if<Compute>(&op.action)) {
    described.issues |= described.counts |= simt::holds_of(machine, *compute);
  } else if (const auto* wait = std::get_if<Wait>(&op.action)) {
    add_wait(described, *wait);
  } else if (const auto* commit = std::get_if<Commit>(&op.action)) {
    for (const QueueId queue : machine.queues.ids()) {
      if (machine.queues[queue].counter == commit->counter)
        described.counts |= inflight::Outline::Queues{1} << index_of(queue);
    }
  } else if (std::holds_alternative<Arrive>(op.action) ||
             std::holds_alternative<Signal>(op.action)) {
    described.role = inflight::Outline::Role::barrier;
  }
}

std::shared_ptr<const inflight::Outline> OutlineRecorder::outline() const {
  inflight::Outline outline{.queues = simt::outline_queues(script_.machine), .steps = steps_};
  for (std::uint32_t index = 0; index < steps_.size(); ++index) {
    const Step& step = script_.steps[index];
    Described& described = outline.steps[index];
    described.line = step.site->line;
    described.branches = step.is_test;
    // An `if` counts as taken when its block runs.
    if (step.target) described.successors.push_back(static_cast<std::uint32_t>(*step.target));
    if (step.falls_through && index + 1 < steps_.size()) described.successors.push_back(index + 1);
    const std::string_view name = step.site->mnemonic;
    if (has_run_[index] || name.empty() || name.starts_with("wait") || name == "end") continue;
    described.role = inflight::Outline::Role::handover;
    described.issues = ~inflight::Outline::Queues{0};
    described.must_complete = true;
    described.purpose = "a path that was not replayed";
  }
  return std::make_shared<const inflight::Outline>(std::move(outline));
}

}  // namespace inflight::trace
