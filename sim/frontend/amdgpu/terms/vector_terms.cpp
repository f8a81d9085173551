#include "frontend/amdgpu/alu/lanewise.h"
#include "frontend/amdgpu/alu/selection.h"
#include "frontend/amdgpu/terms/wave_terms.h"
#include "frontend/amdgpu/wave.h"
#include "text/strings.h"

namespace inflight::amdgpu {

bool WaveTerms::follow_vector(const Instruction& instruction, const Form& form) {
  using namespace lanewise;
  const Opcode& opcode = *instruction.opcode;
  const Operand& result = instruction.out[0];
  if (instruction.selection && form.lanes.empty()) return false;
  LaneMask writing = wave_.registers.exec();

  if (opcode.run == run_move) {
    const TermRow low = first_source(instruction, writing);
    write(result, 0, writing, low);
    write(result, 1, writing, lanes(instruction.in[0], 1));
  } else if (opcode.run == run_select) {
    const TermRow clear = first_source(instruction, writing);
    write(result, 0, writing,
          select(mask_bits(instruction.in[2]), lanes(instruction.in[1]), clear, writing));
  } else if (opcode.run == run_truth_table) {
    const std::array sources = {first_source(instruction, writing), lanes(instruction.in[1]),
                                lanes(instruction.in[2])};
    write(result, 0, writing,
          extract(look_up(instruction.modifiers.truth_table, sources, writing), 0,
                  8 * opcode.arithmetic.result_bytes, writing));
  } else if (opcode.arithmetic.once != nullptr) {
    follow_lanewise(instruction, form);
  } else {
    return false;
  }
  return true;
}

/// Takes the lanes that have no source out of `writing`, as the interpreter does.
TermRow WaveTerms::first_source(const Instruction& instruction, LaneMask& writing) {
  const TermRow own = lanes(instruction.in[0]);
  const Selection* const selection = instruction.selection.get();
  if (selection == nullptr || selection->lanes.empty()) return own;
  const LaneMask readable = selection->reads_inactive ? all_lanes() : wave_.registers.exec();
  writing &= selection->enabled;
  return row_of(all_lanes(), [&](unsigned lane) {
    const int from = selection->lanes[lane];
    if (from != Selection::kNoLane && simt::has_lane(readable, from)) return own[from];
    if (!selection->reads_zero) writing &= ~(LaneMask{1} << lane);
    return explore::kFalse;
  });
}

void WaveTerms::follow_lanewise(const Instruction& instruction, const Form& form) {
  const Opcode& opcode = *instruction.opcode;
  const Arithmetic& function = instruction.modifiers.clamp ? opcode.clamped : opcode.arithmetic;
  const Operand& destination = instruction.out[0];
  const bool has_carries = opcode.run == lanewise::run_with_carry && destination.count == 1;
  LaneMask writing =
      destination.kind == Operand::Kind::scalar && opcode.run != lanewise::run_compare
          ? 1
          : wave_.registers.exec();

  std::array<TermRow, 3> sources;
  for (unsigned i = 0; i < function.sources; ++i) {
    const Operand& source = instruction.in[i];
    sources[i] = function.source_bytes[i] == 8 ? wide_lanes(source)
                 : i == 0                      ? first_source(instruction, writing)
                 : has_carries && i == 2       ? mask_bits(source)
                                               : lanes(source);
  }
  const TermRow result = compute(function, form.meaning, sources, writing);
  if (opcode.run == lanewise::run_compare) {
    write_mask(destination, result, writing);
    if (instruction.writes_exec) write_mask(wave_.registers.exec_operand(), result, writing);
    return;
  }
  for (unsigned dword = 0; dword < destination.count; ++dword)
    write(destination, dword, writing, extract(result, 32 * dword, 32, writing));
  if (opcode.run == lanewise::run_with_carry)
    write_mask(
        instruction.out[1],
        has_carries ? extract(result, 32, 1, writing) : uniform(terms().extract(fresh(), 0, 1)),
        writing);
}

bool WaveTerms::follow_cross_lane(const Instruction& instruction, const Form& form) {
  const Registers& registers = wave_.registers;
  const LaneMask active = registers.exec();
  const auto& [result, second] = instruction.out;
  const auto& in = instruction.in;
  const auto lane_named = [&](Term selector) {
    return selector.is_literal() ? std::optional<unsigned>(selector.value() % registers.lanes())
                                 : std::nullopt;
  };

  if (form.name == "v_readfirstlane_b32" || form.name == "v_readlane_b32") {
    const auto lane =
        lane_named(in[1].is_present() ? scalar(in[1]) : Term::literal(simt::first_lane(active)));
    if (lane) write_scalar(result, 0, lanes(in[0])[*lane]);
    return lane.has_value();
  }
  if (form.name == "v_writelane_b32") {
    const auto lane = lane_named(scalar(in[1]));
    write(result, 0, lane ? LaneMask{1} << *lane : all_lanes(),
          lane ? uniform(scalar(in[0]))
               : row_of(all_lanes(), [&](unsigned /*lane*/) { return fresh(); }));
  } else if (form.name == "v_pk_mov_b32") {
    for (unsigned dword = 0; dword < 2; ++dword) write(result, dword, active, lanes(in[dword]));
  } else if (instruction.opcode->operands == "Dw") {
    const unsigned distance = instruction.opcode->variant;
    std::array rows = {lanes(result), lanes(second)};
    for (unsigned lane = 0; lane + distance < registers.lanes(); ++lane) {
      if ((lane & distance) == 0) std::swap(rows[0][lane + distance], rows[1][lane]);
    }
    write(result, 0, active, rows[0]);
    write(second, 0, active, rows[1]);
  } else if (form.name.starts_with("ds_bpermute")) {
    const TermRow addresses = lanes(in[kAddress]);
    const TermRow data = lanes(in[kData]);
    write(result, 0, active, row_of(active, [&](unsigned lane) {
            if (!addresses[lane].is_literal()) return fresh();
            const auto from = static_cast<unsigned>(
                (addresses[lane].value() + instruction.modifiers.offset) / 4 % registers.lanes());
            return simt::has_lane(active, from) || contains(form.name, "_fi_") ? data[from]
                                                                               : explore::kFalse;
          }));
  } else {
    return false;
  }
  return true;
}

bool WaveTerms::follow_relative_move(const Instruction& instruction, const Form& form) {
  if (!instruction.opcode->is_relative_move()) return false;
  const std::optional<std::uint64_t> offset = wave_.certain(wave_.registers.scalar(sgpr::kM0));
  Operand from = instruction.in[0];
  Operand to = instruction.out[0];
  const unsigned limit =
      to.kind == Operand::Kind::scalar ? sgpr::kVcc : wave_.registers.first_spare();
  if (!offset) return false;
  if (contains(form.name, "rels"))
    from.reg += static_cast<std::uint16_t>(std::min<std::uint64_t>(*offset, limit));
  if (contains(form.name, "d_b"))
    to.reg += static_cast<std::uint16_t>(std::min<std::uint64_t>(*offset, limit));
  for (unsigned dword = 0; dword < to.count && std::max(from.reg, to.reg) + dword < limit; ++dword)
    write(to, dword, wave_.registers.exec(), lanes(from, dword));
  return true;
}

}  // namespace inflight::amdgpu
