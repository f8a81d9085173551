#pragma once

#include <map>
#include <memory>

#include "op/program.h"

namespace inflight::cause {

/// Changes to the waits of a program, each under a line and a counter.
struct Amendments {
  using Counts = std::map<std::pair<unsigned, CounterId>, std::uint32_t>;

  Counts lowered;  ///< By how much.
  Counts added;    ///< The count of a new wait before the line.
};

/// A program as it would run with other waits. Its text is not touched, so this serves for binaries
/// too.
class AmendedProgram final : public Program {
 public:
  AmendedProgram(const Program& original, Amendments amendments)
      : original_(original), amendments_(std::move(amendments)) {}

  const SourceFile& source() const override { return original_.source(); }
  const Launch& launch() const override { return original_.launch(); }
  std::unique_ptr<Execution> execute() const override;
  std::string buffer_name(std::uint64_t region) const override {
    return original_.buffer_name(region);
  }
  std::string barrier_name(std::uint32_t id) const override { return original_.barrier_name(id); }
  std::string spell(const Wait& wait) const override { return original_.spell(wait); }

 private:
  const Program& original_;
  Amendments amendments_;
};

}  // namespace inflight::cause
