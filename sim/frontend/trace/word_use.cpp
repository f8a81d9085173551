#include "frontend/trace/word_use.h"

#include "frontend/trace/wave.h"

namespace inflight::trace {

WordUse WordUse::semaphore(Reader& in) {
  WordUse use(in);
  if (use.array_->kind != Word::Kind::semaphore) in.names.fail(use.array_->name, "semaphore");
  return use;
}

Word WordUse::operator()(const Wave& wave) const {
  const std::uint64_t element = require_index(wave(index_), array_->count, array_->name);
  const WorkgroupIndex owner = peer_(wave);
  const std::uint32_t workgroups = wave.script().launch.workgroups;
  const bool is_flag = array_->kind == Word::Kind::flag;
  // A device's flags start the same for all its workgroups.
  const auto given = wave.shared().initial_word(array_->initial, element,
                                                is_flag ? owner - owner % workgroups : owner);
  const std::int64_t initial = given ? *given : array_->start;
  if (!is_flag) return {array_->kind, owner, array_->first + element, initial};
  return {array_->kind, 0, array_->first + owner / workgroups * array_->device_stride + 4 * element,
          initial};
}

}  // namespace inflight::trace
