#pragma once

#include <span>
#include <tlm>

#include "model/pool.h"
#include "op/footprint.h"

namespace inflight::model {

/// The bytes that one request touches.
struct Access {
  Address base = 0;
  std::span<const ByteRange> runs;  ///< From `base`.
  std::uint64_t bytes = 0;
  bool is_located = true;  ///< If not, the addresses only stand in for unknown ones.
  /// Names the transfer behind it, in a way that no change of timing changes.
  std::uint64_t origin = 0;
  std::uint32_t waves = 1;  ///< That it stands for.
};

/// Lets one transaction stand for a whole tile. A target that goes by the payload's address and
/// length sees the tile's first run; ExternalMemory sends the others after it.
struct AccessExtension : tlm::tlm_extension<AccessExtension> {
  Access access;

  tlm::tlm_extension_base* clone() const override { return new AccessExtension(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const AccessExtension&>(other);
  }
};

/// What `payload` touches. If it has no extension, `run` becomes the one run of the result.
Access access_of(const tlm::tlm_generic_payload& payload, ByteRange& run);

/// A payload that carries timing only: its data means nothing.
struct Transaction : tlm::tlm_generic_payload {
  static constexpr std::uint64_t kMaxLength = 1 << 20;

  Transaction() = default;
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() override { clear_extension(&tile); }

  /// Beside the payload, since a third allocation to follow would cost the host a cache miss.
  AccessExtension tile;
  void* purpose = nullptr;             ///< The initiator's own.
  bool wants_acknowledgement = false;  ///< Likewise.
  /// Room for the runs of its access, if nothing else keeps them.
  std::vector<ByteRange> runs;
};

/// The memory manager of transactions.
class Transactions final : public tlm::tlm_mm_interface {
 public:
  /// Each returns a transaction with one reference.
  Transaction& make(tlm::tlm_command command, ByteRange bytes, void* purpose);
  Transaction& make(tlm::tlm_command command, const Access& access, void* purpose);

  /// The same, with a copy of the runs.
  Transaction& make_keeping(tlm::tlm_command command, const Access& access, void* purpose);

 private:
  void free(tlm::tlm_generic_payload* payload) override;

  Pool<Transaction> pool_;
};

}  // namespace inflight::model
