// Loads, stores and atomics: the accesses that are complete for the next instruction.

#include "frontend/ptx/exec/lane_data.h"
#include "frontend/simt/flags.h"
#include "frontend/simt/polls.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

using simt::Role;

/// Calls `visit` once for each workgroup that the lanes reach into.
template <typename Visit>
void for_each_reach(const Warp& warp, const Visit& visit) {
  const Instruction& instruction = warp.instruction();
  for (LaneMask left = warp.lanes(); left != 0;) {
    const Reach reach = reach_of(warp, instruction[instruction.writes_first_operand ? 1 : 0],
                                 instruction.space, instruction.size * instruction.elements, left);
    left &= ~reach.access.active;
    visit(reach, footprint_of(warp, reach));
  }
}

Transfer::Atomicity atomicity_of(const Instruction& instruction) {
  return instruction.is_atomic ? Transfer::Atomicity::atomic : Transfer::Atomicity::plain;
}

Transfer load_of(const Warp& warp, const Reach& reach, const Footprint& bytes) {
  const Target& target = warp.target();
  return {.operation = reach.space == Space::shared ? target.shared_load : target.load,
          .atomicity = atomicity_of(warp.instruction()),
          .source = bytes,
          .scope = warp.instruction().scope,
          .is_uncached = warp.instruction().is_uncached};
}

Transfer store_of(const Warp& warp, const Reach& reach, const Footprint& bytes,
                  Contents contents = {}) {
  const Target& target = warp.target();
  return {.operation = reach.space == Space::shared ? target.shared_store : target.store,
          .atomicity = atomicity_of(warp.instruction()),
          .destination = bytes,
          .contents = std::move(contents),
          .scope = warp.instruction().scope};
}

/// Emits a load or a store, and keeps it until the warp's other lanes are ordered after it.
void emit_access(Warp& warp, const Reach& reach, Transfer transfer) {
  const bool writes = transfer.source.empty();
  const Footprint& bytes = writes ? transfer.destination : transfer.source;
  if (transfer.atomicity == Transfer::Atomicity::plain) {
    const LaneOrder::Access access{&warp.site(), transfer.operation, {reach.access, bytes}, writes};
    if (warp.lane_order.has_copies()) warp.lane_order.require_own_bytes(warp, access.bytes, writes);
    warp.lane_order.add(access);
    if (reach.space == Space::shared && !writes) warp.unused_loads.add(warp.instruction(), bytes);
  }
  warp.emit(std::move(transfer));
}

bool is_private(const Reach& reach) {
  return reach.space == Space::local || reach.space == Space::param;
}

bool may_be_flag(const Reach& reach) {
  return reach.space == Space::global && reach.access.unknown == 0;
}

void read_flag(Warp& warp) {
  warp.history.read_scope = warp.kernel().reach_of(warp.instruction().scope);
  warp.lane_order.acquire(warp);
}

void run_load(Warp& warp, const Instruction& instruction) {
  if (simt::continue_peeled_poll(warp, warp.target().load)) return;
  for_each_reach(warp, [&](const Reach& reach, const Footprint& bytes) {
    if (instruction.is_atomic && may_be_flag(reach)) read_flag(warp);
    if (instruction.is_atomic && instruction.elements == 1 && may_be_flag(reach) &&
        simt::load_flags(warp, reach.access, load_of(warp, reach, bytes)))
      return;
    if (instruction.blocks && reach.space == Space::shared) {
      warp.receive(reach.access.active, Scalar::unknown(simt::Inputs::kRacing));
    } else {
      load_lanes(warp, instruction[0], reach, bytes);
    }
    if (!is_private(reach)) emit_access(warp, reach, load_of(warp, reach, bytes));
  });
}

void run_store(Warp& warp, const Instruction& instruction) {
  for_each_reach(warp, [&](const Reach& reach, const Footprint& bytes) {
    if (reach.space == Space::global && !instruction.is_atomic)
      warp.history.fenced_since_store.reset();
    if (may_be_flag(reach) && (instruction.is_atomic || warp.launch().memory.has_flag_in(bytes))) {
      warp.lane_order.release(warp);
      return simt::update_flags(warp, reach.access, store_of(warp, reach, bytes));
    }
    Contents contents = store_lanes(warp, instruction[1], reach, bytes);
    if (!is_private(reach))
      emit_access(warp, reach, store_of(warp, reach, bytes, std::move(contents)));
  });
}

void run_atomic(Warp& warp, const Instruction& instruction) {
  if (simt::continue_peeled_poll(warp, warp.target().store)) return;
  for_each_reach(warp, [&](const Reach& reach, const Footprint& bytes) {
    if (may_be_flag(reach)) {
      if (instruction.writes_first_operand) read_flag(warp);
      warp.lane_order.release(warp);
      return simt::update_flags(warp, reach.access, store_of(warp, reach, bytes));
    }
    forget_bytes(warp, bytes);
    warp.receive(reach.access.active, Scalar::unknown(reach.space == Space::shared
                                                          ? simt::Inputs::kRacing
                                                          : bytes.unknown | simt::Inputs::kData));
    warp.emit(store_of(warp, reach, bytes));
  });
}

/// The first lanes each name one row of 16 bytes.
Reach rows_at(const Warp& warp, const Operand& address) {
  constexpr std::uint32_t kRowBytes = 16;
  const LaneMask naming = simt::low_bits(warp.instruction().matrix.rows);
  if ((warp.lanes() & naming) != naming)
    throw GiveUp{"not every lane of the warp runs this matrix access"};
  return reach_of(warp, address, Space::shared, kRowBytes, naming);
}

void run_load_matrix(Warp& warp, const Instruction& instruction) {
  const Reach reach = rows_at(warp, instruction[1]);
  warp.registers.forget(instruction[0], warp.lanes(), warp.workgroup().shared.inputs);
  emit_access(warp, reach, load_of(warp, reach, footprint_of(warp, reach)));
}

void run_store_matrix(Warp& warp, const Instruction& instruction) {
  const Reach reach = rows_at(warp, instruction[0]);
  const Footprint bytes = footprint_of(warp, reach);
  forget_bytes(warp, bytes);
  emit_access(warp, reach, store_of(warp, reach, bytes));
}

void decode_matrix(Decoder& d) {
  const bool loads = d.name() == "ldmatrix";
  d.use(loads ? run_load_matrix : run_store_matrix, loads ? Role::load : Role::effect,
        loads ? "da" : "av");
  d.instruction.matrix.rows = std::min(kLanes, d.repeat('x') * (d.has("m16n16") ? 16 : 8));
}

void decode_plain(Decoder& d) {
  Instruction& instruction = d.instruction;
  const bool loads = d.name() != "st";
  const bool is_param = instruction.space == Space::param;
  const auto is_call_argument = [](const Operand& operand) {
    return operand.is(Operand::Kind::address) && operand.parts[0].is(Operand::Kind::symbol);
  };
  if (is_param && (!loads || std::ranges::any_of(instruction.operands, is_call_argument))) {
    d.refuse("a parameter of no call that the file holds");
    return;
  }
  d.use(loads ? run_load : run_store, loads ? Role::load : Role::effect, loads ? "da?s" : "av?s");
  if (std::max<std::size_t>(instruction[loads ? 0 : 1].parts.size(), 1) != instruction.elements) {
    throw TextError("the number of registers does not match the vector's size");
  }
  instruction.is_atomic =
      d.has("volatile") || d.has("relaxed") || d.has("acquire") || d.has("release");
  instruction.blocks = d.has("acquire");
  instruction.is_uncached = d.has("cg") || d.has("cv") || d.has("L1::no_allocate");
  if (!is_param) return;
  // Parameters lie in a constant bank, which instructions name directly.
  instruction.role = Role::quiet;
  instruction.is_pure = true;
  instruction.op.action = Alias{};
}

}  // namespace

bool decode_memory(Decoder& d) {
  const std::string_view name = d.name();
  if (is_one_of(name, {"ldmatrix", "stmatrix"})) {
    decode_matrix(d);
    return true;
  }
  if (!is_one_of(name, {"ld", "ldu", "st", "atom", "red"}) || d.has("async") || d.has("bulk"))
    return false;
  Instruction& instruction = d.instruction;
  instruction.space = d.space();
  instruction.size = type_bytes(d.type());
  instruction.elements = d.repeat('v');
  instruction.is_signed = d.type().starts_with('s');
  if (instruction.size == 0) throw TextError("a memory access needs a type");
  if (name == "atom" || name == "red") {
    d.use(run_atomic, name == "atom" ? Role::load : Role::effect,
          name == "atom" ? "dav?vs" : "av?s");
    instruction.is_atomic = true;
    instruction.verb = "floating";
    for (const std::string_view verb :
         {"add", "exch", "cas", "min", "max", "and", "or", "xor", "inc", "dec"}) {
      if (d.has(verb) && !contains(d.type(), "f")) instruction.verb = verb;
    }
  } else {
    decode_plain(d);
  }
  return true;
}

simt::LaneAccess flag_access(const Warp& warp) {
  const Instruction& instruction = warp.instruction();
  if (instruction.run != run_load && instruction.run != run_atomic) return {};
  return reach_of(warp, instruction[1], instruction.space, instruction.size * instruction.elements,
                  warp.lanes())
      .access;
}

std::optional<simt::Wave::FlagUpdate> flag_update_by(const Warp& warp, unsigned lane) {
  using enum Signal::Update;
  static constexpr std::pair<std::string_view, Signal::Update> kUpdates[] = {
      {"", set},        {"exch", set},          {"add", add},    {"inc", add},
      {"dec", add},     {"cas", swap_if_equal}, {"min", min},    {"max", max},
      {"and", bit_and}, {"or", bit_or},         {"xor", bit_xor}};
  const Instruction& instruction = warp.instruction();
  const auto* const row = std::ranges::find_if(
      kUpdates, [&](const auto& one) { return one.first == instruction.verb; });
  if (row == std::end(kUpdates) || instruction.elements != 1) return std::nullopt;
  const auto read = [&](std::size_t operand) -> std::optional<std::int64_t> {
    const auto bits = warp.certain(warp.registers.read_lane(instruction[operand], lane),
                                   simt::low_bits(8 * instruction.size));
    if (!bits) return std::nullopt;
    return simt::GlobalMemory::as_value(*bits, *bits >> 32, instruction.size);
  };
  const std::size_t first = instruction.writes_first_operand ? 2 : 1;
  const auto expected = read(first);
  const auto value = row->second == swap_if_equal && instruction.operands.size() > first + 1
                         ? read(first + 1)
                         : expected;
  if (!value || !expected) return std::nullopt;
  const bool releases = instruction.has.release || warp.history.fenced_since_store >=
                                                       warp.kernel().reach_of(instruction.scope);
  simt::Wave::FlagUpdate update{{.update = row->second,
                                 .value = *value,
                                 .expected = *expected,
                                 .fetches = instruction.writes_first_operand,
                                 .releases = releases}};
  if (instruction.verb == "inc") update.count_up_to(*value);
  if (instruction.verb == "dec") update.count_down_from(*value);
  return update;
}

}  // namespace inflight::ptx
