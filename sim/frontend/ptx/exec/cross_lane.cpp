// Instructions whose result in one lane depends on the other lanes.

#include "frontend/ptx/exec/warp.h"

namespace inflight::ptx {
namespace {

using Kind = Operand::Kind;
using simt::Role;

enum Shuffle : std::uint8_t { kUp, kDown, kButterfly, kIndexed };
enum Vote : std::uint8_t { kAll, kAny, kUniform, kBallot };

const Operand& value_of(const Operand& destination) {
  return destination.is(Kind::pair) ? destination.parts[0] : destination;
}

void write_flag(Warp& warp, const Operand& destination, const Scalar& mask) {
  if (destination.is(Kind::pair))
    warp.registers.write_predicate(destination.parts[1], warp.lanes(), mask);
}

std::optional<unsigned> source_in(Shuffle mode, unsigned lane, std::uint32_t step,
                                  std::uint32_t bounds) {
  const std::uint32_t segment = bounds >> 8 & 31;
  const std::uint32_t first = lane & segment;
  const std::uint32_t edge = first | (bounds & 31 & ~segment);
  step &= 31;
  if (mode == kUp) return lane >= edge + step ? std::optional(lane - step) : std::nullopt;
  unsigned source = first | (step & ~segment);
  if (mode == kDown) source = lane + step;
  if (mode == kButterfly) source = lane ^ step;
  return source <= edge ? std::optional(source) : std::nullopt;
}

template <Shuffle kMode>
void run_shuffle(Warp& warp, const Instruction& instruction) {
  std::array<Row, 4> rows;
  const Lanes data = warp.registers.read(instruction[1], 0, kAllLanes, rows[0]);
  const Lanes step = warp.registers.read(instruction[2], 0, warp.lanes(), rows[1]);
  const Lanes bounds = warp.registers.read(instruction[3], 0, warp.lanes(), rows[2]);
  Scalar in_range{0, step.known & bounds.known, step.inputs | bounds.inputs};
  LaneMask known = 0;
  rows[3].fill(0);
  for_each_lane(warp.lanes() & in_range.known, [&](unsigned lane) {
    const auto source = source_in(kMode, lane, step.bits[lane], bounds.bits[lane]);
    in_range.bits |= LaneMask{source.has_value()} << lane;
    rows[3][lane] = data.bits[source.value_or(lane)];
    known |= LaneMask{has_lane(data.known, source.value_or(lane))} << lane;
  });
  warp.registers.write(value_of(instruction[0]), 0, warp.lanes(),
                       {rows[3].data(), known, data.inputs | in_range.inputs});
  write_flag(warp, instruction[0], in_range);
}

template <Vote kMode>
void run_vote(Warp& warp, const Instruction& instruction) {
  const LaneMask lanes = warp.lanes();
  const Scalar votes = warp.registers.read_predicate(instruction[1], lanes);
  const LaneMask ayes = votes.bits & lanes;
  const LaneMask noes = ~votes.bits & votes.known & lanes;
  bool settled = votes.is_known(lanes);
  std::uint64_t result = ayes;
  if (kMode == kAll) {
    result = noes == 0 ? 1 : 0;
    settled |= noes != 0;
  } else if (kMode == kAny) {
    result = ayes != 0 ? 1 : 0;
    settled |= ayes != 0;
  } else if (kMode == kUniform) {
    result = ayes == 0 || noes == 0 ? 1 : 0;
  }
  warp.registers.fill(instruction[0], lanes,
                      settled ? Scalar::of(result, votes.inputs) : Scalar::unknown(votes.inputs));
}

/// The ISA does not say which lane is elected, only that it is always the same.
void run_elect(Warp& warp, const Instruction& instruction) {
  const LaneMask members = warp.require_word(instruction[1], warp.first_lane(), "the mask");
  const unsigned leader =
      simt::first_lane((members & warp.lanes()) != 0 ? members & warp.lanes() : warp.lanes());
  warp.registers.fill(value_of(instruction[0]), warp.lanes(), Scalar::of(leader));
  write_flag(warp, instruction[0], Scalar::of(LaneMask{1} << leader));
}

void run_active_mask(Warp& warp, const Instruction& instruction) {
  warp.registers.fill(instruction[0], warp.lanes(), Scalar::of(warp.lanes()));
}

/// The handler for the first of these qualifiers that the opcode has, or null.
Handler by_mode(const Decoder& d,
                std::initializer_list<std::pair<std::string_view, Handler>> modes) {
  const auto* const mode =
      std::ranges::find_if(modes, [&](const auto& row) { return d.has(row.first); });
  return mode != modes.end() ? mode->second : nullptr;
}

}  // namespace

std::optional<unsigned> shuffle_source(const Instruction& shuffle, unsigned lane,
                                       std::uint32_t step, std::uint32_t bounds) {
  constexpr Handler kByMode[] = {run_shuffle<kUp>, run_shuffle<kDown>, run_shuffle<kButterfly>,
                                 run_shuffle<kIndexed>};
  return source_in(static_cast<Shuffle>(std::ranges::find(kByMode, shuffle.run) - kByMode), lane,
                   step, bounds);
}

bool decode_cross_lane(Decoder& d) {
  const Handler shuffle = by_mode(d, {{"up", run_shuffle<kUp>},
                                      {"down", run_shuffle<kDown>},
                                      {"bfly", run_shuffle<kButterfly>},
                                      {"idx", run_shuffle<kIndexed>}});
  const Handler vote = by_mode(d, {{"all", run_vote<kAll>},
                                   {"any", run_vote<kAny>},
                                   {"uni", run_vote<kUniform>},
                                   {"ballot", run_vote<kBallot>}});
  if (d.name() == "shfl" && shuffle != nullptr) {
    d.use(shuffle, Role::quiet, "dsss?s");
  } else if (d.name() == "vote" && vote != nullptr) {
    d.use(vote, Role::quiet, "ds?s");
  } else if (d.name() == "elect") {
    d.use(run_elect, Role::quiet, "ds");
  } else if (d.name() == "activemask") {
    d.use(run_active_mask, Role::quiet, "d");
  } else {
    return false;
  }
  d.instruction.is_pure = true;
  d.cost(d.name() == "shfl" ? d.target.shuffle : d.target.integer);
  return true;
}

}  // namespace inflight::ptx
