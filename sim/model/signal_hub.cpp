#include "model/signal_hub.h"

namespace inflight::model {

void SignalHub::signal(Cycle time, std::uint32_t unit, const Signal& signal, const Issue& issue) {
  post(time, unit, {signal, issue});
}

void SignalHub::serve(std::uint32_t unit, Wave& wave) { post(wave.time, unit, {.wave = &wave}); }

void SignalHub::post(Cycle time, std::uint32_t unit, const Request& request) {
  requests_.add(time, rank_of(unit, posted_++), request);
  wake_at(time);
}

Cycle SignalHub::run(Cycle now) {
  while (requests_.next_time() <= now) {
    const Request request = requests_.take();
    request.wave != nullptr ? answer(*request.wave, now)
                            : apply(request.signal, request.issue, now);
  }
  return requests_.next_time();
}

void SignalHub::answer(Wave& wave, Cycle now) {
  const Op& op = *wave.op;
  const Cycle resume = now + notice(op);
  if (const auto* await = std::get_if<AwaitValue>(&op.action)) {
    pass_or_block(find(await->variable), wave, resume);
  } else if (const auto* peek = std::get_if<Peek>(&op.action)) {
    wave.waker->answer(wave, resume, find(peek->variable).value, {});
  } else {
    const auto& signal = std::get<Signal>(op.action);
    const std::int64_t old = find(signal.variable).value;
    apply(signal, wave.issue(), now);
    wave.waker->answer(wave, resume, old, {});
  }
}

void SignalHub::apply(const Signal& signal, const Issue& issue, Cycle now) {
  State& variable = find(signal.variable);
  variable.value = state::updated(variable.value, signal);
  variable.changed_by = issue;
  if (variable.value < variable.waiters.threshold) return;
  for (Wave* wave : std::exchange(variable.waiters, {}).waves)
    pass_or_block(variable, *wave, now + latency_);
}

void SignalHub::pass_or_block(State& variable, Wave& wave, Cycle resume) {
  const auto& await = std::get<AwaitValue>(wave.op->action);
  const std::int64_t value = variable.value;
  if (!await.passes(value, value)) return variable.waiters.add(wave, await);
  if (await.takes) variable.value -= await.least;
  wave.waker->answer(wave, resume, value, variable.changed_by);
}

SignalHub::State& SignalHub::find(const SyncVariable& variable) {
  return variables_.try_emplace(state::key_of(variable), State{variable.initial}).first->second;
}

}  // namespace inflight::model
