#include "model/unit/compute_unit.h"

#include "model/names.h"

namespace inflight::model {
namespace {

std::uint64_t cache_bytes_of(const Machine::Engine& engine, const Context& context) {
  if (!engine.cache) return 0;
  const auto& [size, line, latency, shares] = *engine.cache;
  const std::uint64_t taken =
      shares ? context.launch.scratchpad_bytes[*shares] * context.workgroups_per_unit : 0;
  return (size - std::min(size, taken)) / engine.count;
}

}  // namespace

ComputeUnit::ComputeUnit(const sc_core::sc_module_name& name, const Context& context,
                         const Place& place)
    : TimedModule(name, context.timebase, step::kUnits),
      context_(context),
      place_(place),
      inbox_([this](Cycle time) { wake_at(time); }),
      simds_(context.machine.unit.simds, Simd(context.machine)),
      counters_("counters", context.timebase, context.machine,
                place.is_observed
                    ? std::min(context.workgroups_per_unit, context.launch.workgroups) *
                          context.launch.waves
                    : 0),
      barriers_("barriers", context.timebase,
                {place.index, context.machine.sync, context.launch, context.barrier_units, inbox_},
                place.is_observed),
      transfers_({place.index, context.machine, context.launch, engines_, counters_, barriers_,
                  context.hub, context.listener}),
      sequencer_(context.machine,
                 {place.index, simds_, counters_, barriers_, transfers_, inbox_, context.links,
                  context.hub},
                 context.listener, context.sums) {
  const Machine& machine = context.machine;
  for (const SpaceId id : machine.spaces.ids()) {
    const Machine::Space& space = machine.spaces[id];
    scratchpads_.push_back(
        id == SpaceId::global ? nullptr
                              : std::make_unique<Scratchpad>(
                                    object_name("scratchpad", space.name).c_str(), context.timebase,
                                    space, context.bank_costs[id], place.is_observed));
  }
  const DmaEngine::Wiring wiring{place.index,  context.timebase, context.transactions,
                                 place.levels, context.links,    scratchpads_,
                                 inbox_,       transfers_};
  std::uint32_t number = 0;
  for (const Machine::Engine& engine : machine.engines) {
    engines_.emplace_back();
    for (std::uint32_t i = 0; i < engine.count; ++i) {
      engines_.back().push_back(
          std::make_unique<DmaEngine>(object_name("engine", engine.name, i).c_str(), engine,
                                      number++, cache_bytes_of(engine, context), wiring));
      engines_.back().back()->socket.bind(place.levels.nearest_to(place.number).socket);
    }
  }
  place.dispatcher.attach(place.number, *this);
}

Cycle ComputeUnit::run(Cycle now) {
  inbox_.open(now, context_.run_ahead);
  if (context_.launch.cluster > 1)
    inbox_.stop_before(now + BarrierUnit::notice(context_.machine.sync));
  if (place_.dispatcher.may_send_to(place_.number))
    inbox_.stop_before(now + place_.dispatcher.notice());
  for (;;) {
    const Cycle turn = next_turn();
    if (const Cycle next = std::min(turn, inbox_.next_time()); next > inbox_.horizon()) return next;
    Wave* const interrupted = std::exchange(interrupted_, nullptr);
    if (turn < inbox_.next_time()) {
      run_turn(interrupted != nullptr ? *interrupted : ready_.take());
    } else {
      if (interrupted != nullptr) ready_.add(interrupted->time, *interrupted);
      inbox_.deliver_next();
    }
  }
}

[[gnu::always_inline]] inline void ComputeUnit::run_turn(Wave& wave) {
  Sequencer::Status status = Sequencer::Status::needs_limit;
  while (status == Sequencer::Status::needs_limit) {
    status = sequencer_.run(
        wave, std::min({ready_.next_time(), inbox_.next_time() - 1, inbox_.horizon()}));
  }
  if (status == Sequencer::Status::paused) {
    wave.time > ready_.next_time() ? ready_.add(wave.time, wave) : void(interrupted_ = &wave);
  } else if (status == Sequencer::Status::ended) {
    end_wave(wave);
  }
}

void ComputeUnit::receive(WorkgroupIndex workgroup, Cycle time) {
  barriers_.admit(workgroup);
  arriving_.push_back(context_.execution.start(workgroup));
  inbox_.post(time, rank_of(Inbox::kDispatcher, workgroup),
              [this, workgroup](Cycle now) { start_workgroup(workgroup, now); });
}

void ComputeUnit::start_workgroup(WorkgroupIndex workgroup, Cycle time) {
  const Launch& launch = context_.launch;
  const auto slot =
      static_cast<std::uint32_t>(std::ranges::find(slots_, 0, &Slot::live_waves) - slots_.begin());
  if (slot == slots_.size()) {
    slots_.emplace_back();
    waves_.resize(slots_.size() * launch.waves);
  }
  slots_[slot] = {workgroup, time, time, launch.waves};
  residency_.peak = std::max(residency_.peak, ++resident_);
  full_since_ = time;
  std::uint32_t number = 0;
  for (std::unique_ptr<Stream>& stream : arriving_.front()) {
    const std::uint32_t wave_slot = slot * launch.waves + number;
    Wave& wave = waves_[wave_slot] = {.stream = std::move(stream),
                                      .time = time,
                                      .slot = wave_slot,
                                      .simd = wave_slot % context_.machine.unit.simds,
                                      .register_ready = RegisterTable<Cycle>(launch.register_limit),
                                      .index = workgroup * launch.waves + number++,
                                      .workgroup = workgroup,
                                      .waker = this,
                                      .begin = time};
    counters_.reset(wave_slot);
    transfers_.admit(wave);
    simds_[wave.simd].add_wave();
    ready_.add(time, wave);
  }
  arriving_.pop_front();
}

void ComputeUnit::wake(Wave& wave, Cycle time, std::int64_t value, const Issue& by) {
  sequencer_.unblock(wave, time, value, by);
  ready_.add(wave.time, wave);
}

void ComputeUnit::answer(Wave& wave, Cycle time, std::int64_t value, const Issue& by) {
  inbox_.post_expected(context_.hub.notice(*wave.op), time, rank_of(Inbox::kHub, wave.slot),
                       [this, &wave, value, by](Cycle now) { wake(wave, now, value, by); });
}

void ComputeUnit::retry(Wave& wave, Cycle now) {
  if (wave.held != Wave::Held::no && sequencer_.retry(wave, now)) ready_.add(wave.time, wave);
}

void ComputeUnit::end_wave(Wave& wave) {
  Slot& slot = slots_[wave.slot / context_.launch.waves];
  slot.end = std::max(slot.end, wave.time);
  simds_[wave.simd].remove_wave();
  const std::unique_ptr<Stream> ended = std::move(wave.stream);
  if (--slot.live_waves > 0) return;
  context_.listener.on(WorkgroupSpan{slot.workgroup, place_.index, slot.begin, slot.end});
  if (resident_-- == context_.workgroups_per_unit) residency_.full_cycles += slot.end - full_since_;
  barriers_.dismiss(slot.end, wave);
  const Cycle last = slot.end - (wave.op->continues ? 0 : 1);
  place_.dispatcher.finish(place_.number, slot.workgroup, last);
  if (place_.dispatcher.may_send_to(place_.number))
    inbox_.stop_before(last + place_.dispatcher.notice());
}

void ComputeUnit::report() const {
  Listener& listener = context_.listener;
  listener.on(residency_);
  for (const Simd& simd : simds_) {
    for (const PipeId pipe : context_.machine.pipes.ids()) {
      listener.on(Usage{Usage::Kind::pipe, context_.machine.pipes[pipe].name,
                        static_cast<double>(simd.busy_cycles(pipe))});
    }
  }
  for (const auto& instances : engines_) {
    for (const auto& engine : instances) engine->report(listener);
  }
  for (const auto& scratchpad : scratchpads_) {
    if (scratchpad) scratchpad->report(listener);
  }
}

}  // namespace inflight::model
