#pragma once

#include <span>
#include "explore/terms.h"
#include "text/expression.h"

namespace inflight::explore {

Term term_of(const Expression& expression, Terms& terms, std::span<const Term> variables);

}  // namespace inflight::explore
