#pragma once

#include "frontend/trace/place.h"

namespace inflight::trace {

/// One flag or semaphore, the wave's own or a peer's.
class WordUse {
 public:
  explicit WordUse(Reader& in)
      : array_(&in.declared<Words>("flag or semaphore")),
        index_(in.subscript(array_->name, array_->count)),
        peer_(in) {}
  /// Refuses a flag.
  static WordUse semaphore(Reader& in);

  Word operator()(const Wave& wave) const;

 private:
  const Words* array_;
  Expression index_;
  Peer peer_;
};

}  // namespace inflight::trace
