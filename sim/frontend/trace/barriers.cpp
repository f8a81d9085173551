// Statements on phase barriers.

#include "frontend/trace/portable.h"
#include "frontend/trace/reader.h"
#include "frontend/trace/wave.h"

namespace inflight::trace {
namespace {

using Effect = Step::Effect;

/// A declared barrier or, if none is named, the workgroup's.
class BarrierUse {
 public:
  explicit BarrierUse(Reader& in) : array_(in.names.find<Barriers>(in.peek_name())) {
    if (array_ == nullptr) return;
    index_ = in.subscript(in.name(), array_->count);
    members_ = Expression(array_->members);
  }

  /// Reads the statement's clauses, and those that any use of a barrier may have.
  void clauses(Reader& in, std::vector<Reader::Clause> allowed) {
    allowed.push_back({"members", [&] { members_ = in.expression(); }});
    allowed.push_back({"arrived", [&] { arrived_ = in.expression(); }});
    in.clauses(std::move(allowed));
  }

  Barrier operator()(const Wave& wave) const {
    Barrier barrier{.members = require_unsigned<std::uint32_t>(wave(members_), "'members'"),
                    .arrived = static_cast<std::int32_t>(
                        require_within(wave(arrived_), INT32_MIN, INT32_MAX, "'arrived'"))};
    if (array_ != nullptr) {
      barrier.id = array_->first + require_index(wave(index_), array_->count, array_->name);
    }
    return barrier;
  }

 private:
  const Barriers* array_;
  Expression index_;
  Expression members_;
  Expression arrived_;
};

Effect arrive(Reader& in) {
  BarrierUse barrier(in);
  Arrive arrival;
  Expression count(1);
  const auto after = [&] {
    arrival.after = portable_operation(in.machine, in.keyword("an operation"));
    if (!in.machine.counter_of(*arrival.after)) {
      throw TextError("an arrival can follow only an operation that has a counter");
    }
  };
  barrier.clauses(in, {{"count", [&] { count = in.expression(); }},
                       {"after", after},
                       {"resize", [&] { arrival.sets_members = true; }},
                       in.as_clause()});
  return [=](Wave& wave) {
    Arrive made = arrival;
    made.barrier = barrier(wave);
    made.count = require_unsigned<std::uint32_t>(wave(count), "the count");
    wave.emit(made);
  };
}

Effect await(Reader& in) {
  constexpr std::uint8_t kOddCounts = 0b10101010;
  constexpr std::uint8_t kEvenCounts = 0b01010101;
  BarrierUse barrier(in);
  std::optional<Expression> parity;
  Expression passing;
  std::optional<RegisterSpan> delivers;
  barrier.clauses(in, {{"parity", [&] { parity = in.expression(); }},
                       {"passing", [&] { passing = in.expression(); }},
                       {"delivers", [&] { delivers = in.register_span(); }},
                       in.as_clause()});
  return [=](Wave& wave) {
    AwaitPhase made{barrier(wave), require_unsigned<std::uint8_t>(wave(passing), "'passing'")};
    if (parity) made.passing = wave(*parity) % 2 == 0 ? kOddCounts : kEvenCounts;
    if (delivers) made.delivers = wave(*delivers);
    wave.emit(made);
  };
}

template <ManageBarrier::Action kAction>
Effect manage(Reader& in) {
  BarrierUse barrier(in);
  std::vector<Reader::Clause> allowed;
  if (kAction == ManageBarrier::Action::peek) allowed.push_back(in.as_clause());
  barrier.clauses(in, std::move(allowed));
  return [=](Wave& wave) { wave.emit(ManageBarrier{barrier(wave), kAction}); };
}

Effect barrier(Reader& /*in*/) {
  return [](Wave& wave) {
    wave.emit(Arrive{});
    wave.emit_also(AwaitPhase{});
  };
}

constexpr Statement kStatements[] = {
    {"barrier", barrier},
    {"arrive", arrive},
    {"await", await},
    {"init", manage<ManageBarrier::Action::init>},
    {"join", manage<ManageBarrier::Action::join>},
    {"leave", manage<ManageBarrier::Action::leave>},
    {"phase", manage<ManageBarrier::Action::peek>},
};

}  // namespace

std::span<const Statement> barrier_statements() { return kStatements; }

}  // namespace inflight::trace
