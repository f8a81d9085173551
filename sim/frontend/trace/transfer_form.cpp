#include "frontend/trace/transfer_form.h"

#include <fmt/core.h>

#include <boost/algorithm/hex.hpp>

#include "frontend/trace/portable.h"
#include "frontend/trace/wave.h"
#include "text/numbers.h"

namespace inflight::trace {
namespace {

using Bytes = std::vector<std::uint8_t>;

MemoryScope read_scope(Reader& in) {
  const auto* const name = std::ranges::find(kScopeNames, in.keyword("a scope"));
  if (name == kScopeNames.end())
    throw TextError("a scope is wave, workgroup, cluster, device or system");
  return static_cast<MemoryScope>(name - kScopeNames.begin());
}

std::shared_ptr<const Bytes> read_hex(Reader& in) {
  auto bytes = std::make_shared<Bytes>();
  try {
    boost::algorithm::unhex(in.quoted(), std::back_inserter(*bytes));
  } catch (const boost::algorithm::hex_decode_error&) {
    throw TextError("expected two hexadecimal digits for each byte");
  }
  return bytes;
}

}  // namespace

void TransferForm::clauses(Reader& in, std::vector<Reader::Clause> allowed) {
  allowed.insert(
      allowed.end(),
      {{"done", [&] { done_ = VariableUse::semaphore(in); }},
       {"sent", [&] { sent_ = VariableUse::semaphore(in); }},
       {"amount", [&] { amount_ = in.expression(); }},
       {"barrier", [&] { barrier_.emplace(in, true); }},
       {"multicast", [&] { multicast_ = in.expression(); }},
       {"cycles", [&] { cycles_ = in.expression(); }},
       {"atomic", [&] { atomicity_ = Transfer::Atomicity::atomic; }},
       {"signalling", [&] { atomicity_ = Transfer::Atomicity::signal; }},
       {"scope", [&] { scope_ = read_scope(in); }},
       {"once", [&] { runs_once_ = true; }},
       {"lagging", [&] { lags_ = true; }},
       {"uncached", [&] { is_uncached_ = true; }},
       {"weight", [&] { weight_ = require_unsigned<std::uint8_t>(in.constant(), "the weight"); }},
       {"value", [&] { value_ = in.expression(); }},
       {"bytes", [&] { contents_.bytes = read_hex(in); }},
       {"same",
        [&] {
          contents_.terms = std::make_shared<const std::vector<std::uint64_t>>(1, in.constant());
        }},
       {"shuffle", [&] { contents_.shuffle = static_cast<std::uint64_t>(in.constant()); }}});
  in.clauses(std::move(allowed));
  const std::optional<CounterId> counter = in.machine.counter_of(operation);
  if (counter && in.machine.counters[*counter].barrier_only && (barrier_ || done_ || sent_)) {
    throw TextError(
        "this has no barrier of its own: an mma behind it needs none, and for anything "
        "else write 'commit BARRIER' after it and await that barrier");
  }
  if (multicast_) {
    if (!destination || destination->space() == SpaceId::global || destination->is_remote() ||
        done_ || sent_) {
      throw TextError("a multicast goes to a place in a scratchpad, with no 'on' and no semaphore");
    }
    in.script.launch.peers_share_scratchpads = true;
  }
  if (counter && barrier_) {
    throw TextError(fmt::format("this completes on the counter '{}', not on a barrier",
                                in.machine.counters[*counter].name));
  }
}

Transfer TransferForm::evaluate(const Wave& wave) const {
  Transfer transfer{.operation = operation,
                    .extends = weight_ == 0,
                    .weight = std::max<std::uint8_t>(weight_, 1),
                    .atomicity = atomicity_,
                    .scope = scope_,
                    .runs_once = runs_once_,
                    .lags = lags_,
                    .is_uncached = is_uncached_};
  if (source) transfer.source = (*source)(wave);
  if (destination) transfer.destination = (*destination)(wave);
  if (transfer.bytes() > UINT32_MAX) throw TextError("a transfer must be smaller than 4 GiB");
  transfer.contents = contents(wave, transfer.destination.bytes());
  transfer.cycles = require_unsigned<std::uint32_t>(wave(cycles_), "the number of cycles");
  if (barrier_) transfer.barrier = (*barrier_)(wave);
  if (multicast_)
    transfer.multicast =
        require_within(wave(*multicast_), 1, (1 << wave.script().launch.cluster) - 1, "the mask");
  if (done_) transfer.done = (*done_)(wave);
  if (sent_) transfer.sent = (*sent_)(wave);
  if (amount_) transfer.amount = require_unsigned<std::uint32_t>(wave(*amount_), "the amount");
  if (barrier_) {
    require_unsigned<std::int32_t>(static_cast<std::int64_t>(transfer.signalled()), "the payment");
  }
  return transfer;
}

Contents TransferForm::contents(const Wave& wave, std::uint64_t size) const {
  constexpr std::uint64_t kMaxKnownBytes = 1 << 20;
  Contents contents = contents_;
  if (value_) {
    if (size > kMaxKnownBytes) {
      throw TextError("'value' is limited to a place of " + format_size(kMaxKnownBytes));
    }
    const std::int32_t word = require_word(wave(*value_), "the value");
    auto bytes = std::make_shared<Bytes>(size);
    for (std::uint64_t i = 0; i < size; ++i)
      (*bytes)[i] = static_cast<std::uint8_t>(word >> i % 4 * 8);
    contents.bytes = std::move(bytes);
  }
  if (contents.bytes && contents.bytes->size() != size) {
    throw TextError(
        fmt::format("{} bytes are given, and {} are written", contents.bytes->size(), size));
  }
  return contents;
}

void TransferForm::issue(Wave& wave, Transfer transfer) const {
  const Machine& machine = wave.script().machine;
  const std::optional<CounterId> counter = machine.counter_of(operation);
  if (pool_ && !done_ && !barrier_ && !transfer.extends && !counter) {
    if (destination->is_remote() || multicast_) {
      throw TextError(
          "nothing tells the sender when a remote copy has landed; give 'done' a semaphore");
    }
    transfer.done = wave.copies().lend(*pool_, transfer.signalled());
  }
  wave.transfer(transfer);
  // A count means copies on every chip, so where groups are counted each copy is one.
  if (pool_ && counter && machine.counters[*counter].counts_groups) {
    wave.emit_also(Commit{*counter});
  }
}

void TransferForm::complete_as_copy(const Machine& machine, CopyLedger::Kind kind) {
  pool_ = kind;
  std::optional<OperationId> special;
  if (kind == CopyLedger::Kind::tensor) special = find_named(machine.operations, "tensor");
  if (destination->is_remote()) special = find_named(machine.operations, "remote_copy");
  if (machine.spaces[destination->space()].lanes != 0) {
    special = require_named(machine.operations, "operation", "tmem_copy");
  }
  const bool stores = destination->space() == SpaceId::global && source->space() != SpaceId::global;
  operation =
      special ? *special : portable_operation(machine, stores ? "async_store" : "async_load");
  // 'wait async' must cover it, which it would not if its source had a counter of its own.
  if (machine.operations[operation].reads_as) operation = portable_operation(machine, "async_load");
}

}  // namespace inflight::trace
