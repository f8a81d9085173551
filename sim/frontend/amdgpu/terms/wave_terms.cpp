#include "frontend/amdgpu/terms/wave_terms.h"

#include "frontend/amdgpu/alu/lanewise.h"
#include "frontend/amdgpu/alu/selection.h"
#include "frontend/amdgpu/decode/handlers.h"
#include "frontend/amdgpu/unknown_index.h"
#include "frontend/amdgpu/wave.h"
#include "text/strings.h"

namespace inflight::amdgpu {

using explore::kFalse;
using simt::for_each_lane;

WaveTerms::WaveTerms(Wave& wave, InstructionForms& forms)
    : LaneTracker(wave, wave.registers.lanes(), wave.registers.first_spare()),
      wave_(wave),
      masks_(terms()),
      forms_(forms) {
  for (unsigned number = 0; number < scalars_.size(); ++number)
    scalars_[number] = Term::opaque(explore::mix(wave.index(), number));
  place_variables();
}

void WaveTerms::place_variables() {
  for (const auto& [number, address] : wave_.kernel().preloaded_arguments)
    scalars_[number] = search().path().global.load(address, 4);
  for (const auto& [range, term] : search().variables()) {
    if (range.flag != "--reg") continue;
    const Operand operand = parse_operand(range.key, {wave_.kernel().code().listing()});
    if (operand.kind == Operand::Kind::scalar || operand.reg < wave_.registers.first_spare())
      write(operand, 0, all_lanes(), uniform(terms().extract(term, 0, 32)));
  }
  commit();
}

void WaveTerms::execute(const Instruction& instruction) {
  begin_instruction();
  terms().is_bulk = instruction.opcode->unit >= Unit::vector;
  shape_operands(instruction);

  const LaneMask active = wave_.registers.exec();
  std::vector<std::pair<const Instruction*, std::array<Digest, simt::kMaxLanes>>> opaque;
  const std::span<const Instruction> parts =
      instruction.halves.empty() ? std::span(&instruction, 1) : instruction.halves;
  const bool has_effects = !instruction.writes.empty() || instruction.writes_exec ||
                           instruction.opcode->role != simt::Role::quiet;
  for (std::size_t half = 0; has_effects && half < parts.size(); ++half) {
    const Form& form = forms_.of(instruction.index, half);
    if (!follow(parts[half], form))
      opaque.emplace_back(&parts[half], digest_operands(parts[half], form));
  }
  commit();

  instruction.run(wave_, instruction);
  for (const auto& [part, digests] : opaque) write_opaque(*part, digests, active);
  if (!opaque.empty() &&
      (instruction.run == run_in_unknown_index_mode || instruction.opcode->is_relative_move()))
    spoil_from(instruction.out[0]);
  commit();
  end_instruction(opaque.empty() ? kFalse : opaque.front().second.front().summary());
}

bool WaveTerms::follow(const Instruction& instruction, const Form& form) {
  if (instruction.run == run_in_unknown_index_mode || instruction.run == run_opaque) return false;
  if (follow_relative_move(instruction, form) || follow_cross_lane(instruction, form)) return true;
  if (instruction.opcode->unit == Unit::scalar) return follow_scalar(instruction, form);
  return instruction.opcode->unit == Unit::control ? follow_memory(instruction)
                                                   : follow_vector(instruction, form);
}

std::array<Digest, simt::kMaxLanes> WaveTerms::digest_operands(const Instruction& instruction,
                                                               const Form& form) {
  const LaneMask active = wave_.registers.exec();
  std::array<Digest, simt::kMaxLanes> digests;
  Digest whole(form.meaning.digest + explore::digest_of(form.lanes));
  digests.fill(whole);
  std::vector<Operand> sources;
  std::ranges::copy_if(instruction.in, std::back_inserter(sources), &Operand::is_present);
  if (instruction.selection && instruction.selection->preserves && form.is_lanewise)
    sources.push_back(instruction.out[0]);
  if (instruction.opcode->has(kReadsScc)) sources.push_back(Operand::scalar(sgpr::kScc));

  std::vector<TermRow> rows;
  for (const Operand& source : sources) {
    explore::TileDigest tile;
    for (unsigned dword = 0; dword < std::max<unsigned>(source.count, 1); ++dword) {
      const TermRow row = lanes(source, dword);
      form.is_lanewise ? rows.push_back(row)
                       : for_each_lane(all_lanes(), [&](unsigned lane) { tile.add(row[lane]); });
    }
    whole.add(tile.summary());
  }
  const bool sorts =
      form.meaning.commutes && sources.size() > 1 && sources[0].count <= 1 && sources[1].count <= 1;
  for_each_lane(all_lanes(), [&](unsigned lane) {
    if (!form.is_lanewise)
      digests[lane] = Digest(whole).add(Term::literal(lane)).add(terms().constant(active));
    if (form.is_lanewise && sorts && rows[0][lane].id() > rows[1][lane].id())
      std::swap(rows[0][lane], rows[1][lane]);
    for (const TermRow& row : rows) digests[lane].add(row[lane]);
  });
  return digests;
}

void WaveTerms::write_opaque(const Instruction& instruction,
                             std::array<Digest, simt::kMaxLanes> digests, LaneMask active) {
  if (instruction.writes.empty() && !instruction.writes_exec) return;
  // Clocks, messages and hardware registers give something else each time.
  const bool is_volatile = instruction.opcode->unit <= Unit::scalar &&
                           std::ranges::none_of(instruction.in, &Operand::is_register);
  const Term memory = Digest().add(sources_read()).add(is_volatile ? fresh() : kFalse).summary();
  for (Digest& digest : digests) digest.add(memory);

  const bool compares = instruction.opcode->run == lanewise::run_compare;
  std::vector<Operand> results(instruction.out.begin(), instruction.out.end());
  if (instruction.opcode->has(kWritesScc)) results.push_back(Operand::scalar(sgpr::kScc));
  if (compares && instruction.writes_exec) results.push_back(wave_.registers.exec_operand());
  for (const Operand& result : results) {
    const std::uint64_t place = compares ? 0 : 64 * (&result - results.data());
    for (unsigned dword = 0; dword < result.count; ++dword) {
      LaneBuffer buffer;
      const Lanes seen = wave_.registers.read_lanes(result, dword, buffer);
      TermRow row = row_of(all_lanes(), [&](unsigned lane) {
        return digests[lane].result(place + (compares ? 0 : dword),
                                    simt::has_lane(seen.known, lane));
      });
      if (compares || (result.kind == Operand::Kind::scalar && result.reg == sgpr::kScc))
        row = extract(row, 0, 1, all_lanes());
      compares ? write_mask(result, row, active) : write(result, dword, active, row);
    }
  }
}

/// A write at an index that is not known may have gone to any register that is not known now.
void WaveTerms::spoil_from(Operand first) {
  const unsigned end =
      first.kind == Operand::Kind::scalar ? sgpr::kVcc : wave_.registers.first_spare();
  for (LaneBuffer buffer; first.is_register() && first.reg < end; ++first.reg) {
    const LaneMask unknown = all_lanes() & ~wave_.registers.read_lanes(first, 0, buffer).known;
    if (unknown != 0)
      write(first, 0, unknown, row_of(unknown, [&](unsigned /*lane*/) { return fresh(); }));
  }
}

bool WaveTerms::branch(std::uint16_t reg, bool nonzero, const Scalar& value) {
  Term test = scalar(Operand::scalar(reg));
  if (reg != sgpr::kScc)
    test = terms().any_of(
        std::span<const Term>(mask_bits(Operand::scalar(reg, wave_.target().mask_registers())))
            .first(wave_.registers.lanes()));
  const std::optional<bool> stays =
      test.is_literal() ? std::nullopt : wave_.launch().guesses.stays_if_taken(wave_.place());
  return (settle(uniform(test), 1, value,
                 {nonzero, stays ? std::optional(*stays == nonzero) : std::nullopt}) != 0) ==
         nonzero;
}

bool WaveTerms::test_bit(const Operand& operand, unsigned bit, const Scalar& value) {
  return settle(uniform(terms().extract(number(operand), bit, 1)), 1,
                value.any(std::uint64_t{1} << bit), {true}) != 0;
}

/// If the next branch tests EXEC and can leave a loop, whether active lanes keep the wave in that.
std::optional<bool> WaveTerms::loop_behind_exec() {
  Code& code = wave_.kernel().code();
  const std::uint32_t end = code.listing().function_at(wave_.registers.pc - 1).end;
  for (std::uint32_t next = wave_.registers.pc; next < end; ++next) {
    const Instruction& instruction = code.at(next, wave_.registers.banks);
    if (instruction.opcode->flow == Flow::next && !instruction.writes_exec) continue;
    const std::string& name = forms_.of(next).name;
    const std::optional<bool> stays =
        name.starts_with("s_cbranch_exec")
            ? wave_.launch().guesses.stays_if_taken(code.place(instruction))
            : std::nullopt;
    return stays ? std::optional(*stays == name.ends_with("nz")) : std::nullopt;
  }
  return std::nullopt;
}

simt::LaneMask WaveTerms::settle_exec(const Scalar& value, LaneMask present) {
  const Operand exec = wave_.registers.exec_operand();
  const TermRow bits = mask_bits(exec);
  const bool is_open =
      !std::ranges::all_of(std::span(bits).first(wave_.registers.lanes()), &Term::is_literal);
  const LaneMask active =
      settle(bits, present, value, {false, is_open ? loop_behind_exec() : std::nullopt}) |
      (value.bits & ~present);
  write_number(exec, terms().constant(active));
  commit();
  return active;
}

}  // namespace inflight::amdgpu
