#pragma once

#include <array>
#include <vector>

#include "check/findings/judge.h"

namespace inflight::check {

/// The loads that one wave's registers are waiting for.
class RegisterShadow {
 public:
  explicit RegisterShadow(std::size_t registers) : registers_(registers), pending_(registers) {}

  bool awaits_any() const { return pending_count_ > 0; }
  /// If not, neither `use` nor `rename` has anything to do.
  bool awaits_any(const CompactCompute& op) const {
    unsigned any = 0;
    for (const RegisterSlot slot : op.reads) any |= pending_[slot];
    for (const RegisterSlot slot : op.writes) any |= pending_[slot];
    return any != 0;
  }
  /// Judges every register that `op` reads or writes.
  void use(const Op& op, const WaveOrder& wave, Judge& judge) {
    if (pending_count_ == 0) return;
    for (const RegisterRange range : op.reads) use(range, false, op, wave, judge);
    if (op.continues) return;
    for (const RegisterRange range : op.writes) use(range, true, op, wave, judge);
  }

  /// `load` fills the registers that `op` writes. If `op` continues an instruction, they need it
  /// as well as that instruction's earlier load.
  void expect(const Op& op, const Access& load);
  void forget(RegisterRange range);
  /// For an Alias, in place of `use`: a pending load now fills the new name too.
  void rename(const Op& op, const WaveOrder& wave, Judge& judge);

 private:
  struct Load {
    Stamp done;
    const Site* site = nullptr;
    Epoch step = 0;
    OperationId operation{};
    bool fills = true;  ///< Else it only reads the register.
  };
  struct Loads {
    std::array<Load, 2> parts;
    std::uint8_t count = 0;
  };

  /// A place in `loads_`, from 1; 0 for a register that waits for nothing.
  using Ticket = std::uint32_t;

  void use(RegisterRange range, bool overwrites, const Op& op, const WaveOrder& wave,
           Judge& judge) {
    if (range.end() <= lowest_pending_) return;
    for (unsigned number = range.first; number < range.end(); ++number) {
      if (pending_[number] != 0) return settle(number, range.end(), overwrites, op, wave, judge);
    }
  }
  void settle(unsigned first, unsigned end, bool overwrites, const Op& op, const WaveOrder& wave,
              Judge& judge);
  bool is_complete(unsigned number, bool overwrites, const Op& op, const WaveOrder& wave,
                   Judge& judge) const;
  const Loads& loads_of(unsigned number) const { return loads_[pending_[number] - 1]; }
  Ticket add(const Loads& loads);
  void lend(const Op& op, std::uint16_t filled, Load load);
  void assign(RegisterRange range, Ticket ticket);
  void drop_unused_loads();

  std::size_t registers_;
  std::vector<Loads> loads_;
  RegisterTable<Ticket> pending_;
  unsigned pending_count_ = 0;
  unsigned lowest_pending_ = 0;  // or lower; it spares most registers the search
};

}  // namespace inflight::check
