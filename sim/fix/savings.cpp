#include "fix/savings.h"

#include "fix/mend.h"

namespace inflight::fix {

replay::Survey survey_with_savings(const std::shared_ptr<const Input>& input,
                                   const replay::Plan& plan, const replay::Examine& timed) {
  const Workbench bench(input, plan);
  replay::Survey survey = replay::survey(input, plan, timed);
  std::optional<Attempt> clean = bench.attempt({});
  if (!clean) return survey;
  const replay::Survey loosened = bench.survey(relax(bench, std::move(*clean)).draft, timed);
  for (std::size_t i = 0; i < survey.launches.size(); ++i) {
    survey.launches[i].loosened_cycles = loosened.launches[i].cycles;
  }
  return survey;
}

}  // namespace inflight::fix
