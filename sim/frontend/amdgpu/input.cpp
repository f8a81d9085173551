#include "frontend/amdgpu/input.h"

#include <fmt/format.h>

#include "config/machine.h"
#include "frontend/amdgpu/program.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::amdgpu {
namespace {

using Function = Listing::Function;

KernelInfo describe(const Function& function) {
  KernelInfo info{std::string(function.name), function.is_kernel ? "kernel" : "function", function.line};
  info.facts.emplace_back("instructions", std::to_string(function.end - function.begin));
  const Metadata* metadata = function.metadata;
  if (metadata == nullptr) return info;
  info.arguments = metadata->arguments;
  info.facts.emplace_back("block", metadata->required_block
                                       ? fmt::to_string(fmt::join(*metadata->required_block, ","))
                                       : fmt::format("up to {}", metadata->max_block));
  if (metadata->cluster) {
    info.facts.emplace_back("cluster", fmt::to_string(fmt::join(*metadata->cluster, ",")));
  }
  info.facts.emplace_back("static LDS", format_size(metadata->static_lds));
  info.facts.emplace_back("vector registers", std::to_string(metadata->vector_registers));
  return info;
}

class Assembly final : public Input {
 public:
  explicit Assembly(SourcePtr source) : listing_(std::move(source)) {}

  std::string format() const override { return "AMDGPU assembly"; }
  std::string target() const override { return listing_.target(); }

  std::vector<KernelInfo> kernels() const override {
    std::vector<KernelInfo> all;
    std::ranges::transform(listing_.functions(), std::back_inserter(all), describe);
    return all;
  }

  std::unique_ptr<Program> bind(const Machine& machine, const LaunchOptions& options) const override {
    try {
      require_same_generation(machine);
      return make_program(listing_, choose(options.kernel), machine, options);
    } catch (const TextError& error) {
      throw InputError(listing_.source().at(0), error.what());
    }
  }

 private:
  /// A what-if study may move code between chips that share an instruction set.
  void require_same_generation(const Machine& machine) const {
    const auto generation = [](std::string_view isa) { return isa.substr(0, isa.starts_with("gfx9") ? 4 : 6); };
    if (machine.isa.starts_with("gfx") &&
        (target().empty() || generation(target()) == generation(machine.isa))) {
      return;
    }
    throw TextError(fmt::format("this is code for {}, which {} does not run",
                                target().empty() ? "an AMD GPU" : target(), machine.name));
  }

  const Function& choose(const std::string& name) const {
    const std::vector<Function>& functions = listing_.functions();
    if (name.empty() && functions.size() == 1) return functions.front();
    if (name.empty() && std::ranges::count(functions, true, &Function::is_kernel) == 1) {
      return *std::ranges::find(functions, true, &Function::is_kernel);
    }
    if (const auto found = std::ranges::find(functions, name, &Function::name); found != functions.end()) {
      return *found;
    }
    fail_to_choose_kernel(name, names_of(kernels()));
  }

  Listing listing_;
};

}  // namespace

bool recognises(const SourceFile& source) {
  for (unsigned number = 1; number <= source.line_count(); ++number) {
    std::string_view line = source.line(number);
    const std::string word = lower_case(take_word(line));
    if (is_one_of(word, {".amdgcn_target", ".amdhsa_kernel", ".amd_amdgpu_isa", "s_endpgm",
                         "s_set_pc_i64", "s_setpc_b64"}) ||
        word.starts_with("s_wait")) {
      return true;
    }
  }
  return false;
}

std::unique_ptr<Input> parse(SourcePtr source) { return std::make_unique<Assembly>(std::move(source)); }

}  // namespace inflight::amdgpu
