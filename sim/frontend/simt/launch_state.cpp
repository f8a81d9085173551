#include "frontend/simt/launch_state.h"

#include "explore/search.h"

namespace inflight::simt {

void LaunchState::begin_search(explore::Search& search) const {
  search.begin(kernel.launch(), &kernel.arguments().memory());
  for (const auto& [range, term] : search.variables()) {
    const ByteRange bytes = kernel.arguments().bytes_given_by(range);
    for (Address done = 0; done < bytes.size(); done += 4) {
      const auto size = static_cast<unsigned>(std::min<Address>(bytes.size() - done, 4));
      search.path().global.store(bytes.begin + done, size,
                                 search.terms.extract(term, 8 * done, 8 * size));
    }
  }
}

}  // namespace inflight::simt
