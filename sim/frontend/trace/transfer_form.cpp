#include "frontend/trace/transfer_form.h"

#include <fmt/core.h>

#include <boost/algorithm/hex.hpp>

#include "frontend/trace/portable.h"
#include "frontend/trace/wave.h"
#include "text/numbers.h"

namespace inflight::trace {
namespace {

using Bytes = std::vector<std::uint8_t>;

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
      {{"done", [&] { done_ = WordUse::semaphore(in); }},
       {"sent", [&] { sent_ = WordUse::semaphore(in); }},
       {"atomic", [&] { atomicity_ = Transfer::Atomicity::atomic; }},
       {"signalling", [&] { atomicity_ = Transfer::Atomicity::signal; }},
       {"weight", [&] { weight_ = require_unsigned<std::uint8_t>(in.constant(), "the weight"); }},
       {"value", [&] { value_ = in.expression(); }},
       {"bytes", [&] { contents_.bytes = read_hex(in); }},
       {"shuffle", [&] { contents_.shuffle = static_cast<std::uint64_t>(in.constant()); }}});
  in.clauses(std::move(allowed));
}

Transfer TransferForm::evaluate(const Wave& wave) const {
  Transfer transfer{.operation = operation, .weight = weight_, .atomicity = atomicity_};
  if (source) transfer.source = (*source)(wave);
  if (destination) transfer.destination = (*destination)(wave);
  if (transfer.bytes() > UINT32_MAX) throw TextError("a transfer must be smaller than 4 GiB");
  transfer.contents = contents(wave, transfer.destination.bytes());
  if (done_) transfer.done = (*done_)(wave);
  if (sent_) transfer.sent = (*sent_)(wave);
  return transfer;
}

Contents TransferForm::contents(const Wave& wave, std::uint64_t size) const {
  constexpr std::uint64_t kMaxKnownBytes = 1 << 20;
  Contents contents = contents_;
  if (value_) {
    if (size > kMaxKnownBytes) {
      throw TextError("'value' is limited to a place of " + format_size(kMaxKnownBytes));
    }
    const std::int64_t word = require_within(wave(*value_), INT32_MIN, UINT32_MAX, "the value");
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
  if (pool_ && !done_ && weight_ > 0 && !wave.script().machine.counter_of(operation)) {
    transfer.done = wave.copies().lend(*pool_, transfer.bytes());
  }
  wave.transfer(transfer);
}

OperationId copy_operation(const Machine& machine, SpaceId from, SpaceId to,
                           CopyLedger::Kind kind) {
  if (kind == CopyLedger::Kind::tensor) {
    if (const auto tensor = find_named(machine.operations, "tensor")) return *tensor;
  }
  const bool stores = to == SpaceId::global && from != SpaceId::global;
  return portable_operation(machine, stores ? "async_store" : "async_load");
}

}  // namespace inflight::trace
