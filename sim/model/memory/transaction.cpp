#include "model/memory/transaction.h"

#include <algorithm>
#include <array>

namespace inflight::model {

Access access_of(const tlm::tlm_generic_payload& payload, ByteRange& run) {
  if (const auto* extension = payload.get_extension<AccessExtension>()) return extension->access;
  run = {0, payload.get_data_length()};
  return {.base = payload.get_address(),
          .runs = {&run, 1},
          .bytes = run.size(),
          .origin = payload.get_address()};
}

Transaction& Transactions::make(tlm::tlm_command command, ByteRange bytes, void* purpose) {
  static std::array<unsigned char, Transaction::kMaxLength> data;
  const auto length = static_cast<unsigned>(std::min(bytes.size(), Transaction::kMaxLength));
  Transaction& transaction = pool_.take();
  transaction.purpose = purpose;
  transaction.set_mm(this);
  transaction.set_command(command);
  transaction.set_address(bytes.begin);
  transaction.set_data_ptr(data.data());
  transaction.set_data_length(length);
  transaction.set_streaming_width(length);
  transaction.set_dmi_allowed(false);
  transaction.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  transaction.acquire();
  return transaction;
}

Transaction& Transactions::make(tlm::tlm_command command, const Access& access, void* purpose) {
  const ByteRange first = access.runs.front();
  Transaction& transaction =
      make(command, ByteRange{access.base + first.begin, access.base + first.end}, purpose);
  transaction.tile.access = access;
  transaction.set_extension(&transaction.tile);
  return transaction;
}

Transaction& Transactions::make_keeping(tlm::tlm_command command, const Access& access,
                                        void* purpose) {
  Transaction& transaction = make(command, access, purpose);
  transaction.runs.assign(access.runs.begin(), access.runs.end());
  transaction.tile.access.runs = transaction.runs;
  return transaction;
}

void Transactions::free(tlm::tlm_generic_payload* payload) {
  payload->reset();
  pool_.give_back(*static_cast<Transaction*>(payload));
}

}  // namespace inflight::model
