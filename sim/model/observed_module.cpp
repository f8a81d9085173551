#include "model/observed_module.h"

namespace inflight::model {

void ObservedModule::note(Change change, Cycle time) {
  changes_.add(time, change);
  wake_at(time);
}

Cycle ObservedModule::run(Cycle now) {
  while (changes_.next_time() <= now) {
    const Change change = changes_.take();
    Output& output = outputs_[change.port];
    output.level += static_cast<unsigned>(change.by);
    for (int i = 0; i < output.port.size(); ++i) output.port[i]->write(output.level);
  }
  return changes_.next_time();
}

}  // namespace inflight::model
