#include "frontend/amdgpu/input.h"

#include <fmt/format.h>

#include "config/machine.h"
#include "frontend/amdgpu/asm/macros.h"
#include "frontend/amdgpu/kernel.h"
#include "frontend/amdgpu/object/bundles.h"
#include "frontend/amdgpu/object/code_object.h"
#include "frontend/amdgpu/object/disassembly.h"
#include "frontend/amdgpu/object/fat_binary.h"
#include "op/launch_options.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::amdgpu {
namespace {

using Function = Listing::Function;

KernelInfo describe(const Listing& listing, const Function& function) {
  KernelInfo info{std::string(function.name), function.is_kernel ? "kernel" : "function",
                  function.line};
  const bool is_closed = listing.statements()[function.end - 1].text == Listing::kEndOfFunction;
  info.facts.emplace_back("instructions",
                          std::to_string(function.end - function.begin - (is_closed ? 1 : 0)));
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

const Function& choose(const Listing& listing, const std::string& name) {
  const std::vector<Function>& functions = listing.functions();

  if (name.empty() && std::ranges::count(functions, true, &Function::is_kernel) == 1) {
    return *std::ranges::find(functions, true, &Function::is_kernel);
  }
  return functions[choose_kernel(functions, name, listing.source())];
}

class Assembly final : public Input {
 public:
  explicit Assembly(SourcePtr source) : source_(source), listing_(std::move(source)) {}
  Assembly(SourcePtr source, Translation translation, std::string_view format)
      : format_(format), listing_(std::move(source), std::move(translation)) {}

  std::string format() const override { return format_; }
  std::vector<std::string_view> texts() const override {
    return {listing_.source().text(),
            (assembled_ ? assembled_->listing_ : listing_).assembly().text()};
  }
  std::string target() const override { return listing_.target(); }

  std::vector<KernelInfo> kernels() const override {
    std::vector<KernelInfo> all;
    all.reserve(listing_.functions().size());
    for (const Function& function : listing_.functions())
      all.push_back(describe(listing_, function));
    return all;
  }

  std::unique_ptr<Program> bind(const Machine& machine,
                                const LaunchOptions& options) const override {
    try {
      require_same_generation(machine);
      const Function& function = choose(listing_, options.kernel);
      return make_program(decoded_for(machine, options.takes_shortcuts), function, options);
    } catch (const NeedsAssembler&) {
      if (!assemble_for(machine)) throw;
      return assembled_->bind(machine, options);
    } catch (const TextError& error) {
      throw InputError(listing_.source().at(0), error);
    }
  }

 private:
  /// A machine outlives its programs, so while one of them lives, its address identifies it.
  std::shared_ptr<DecodedListing> decoded_for(const Machine& machine, bool takes_shortcuts) const {
    std::shared_ptr<DecodedListing> decoded = latest_decoded_.lock();
    if (decoded == nullptr || &decoded->target.machine != &machine ||
        decoded->code.takes_shortcuts() != takes_shortcuts) {
      latest_decoded_ = decoded =
          std::make_shared<DecodedListing>(listing_, machine, takes_shortcuts);
    }
    return decoded;
  }

  /// A what-if study may move code between chips that share an instruction set.
  void require_same_generation(const Machine& machine) const {
    const auto family = [](std::string_view isa) {
      return isa.substr(0, generation_of(isa).family_length);
    };
    if (machine.isa.starts_with("gfx") &&
        (target().empty() || family(target()) == family(machine.isa))) {
      return;
    }
    throw TextError(fmt::format("this is code for {}, which {} does not run",
                                target().empty() ? "an AMD GPU" : target(), machine.name));
  }

  /// Assemblers take spellings that no compiler prints. Returns whether llvm-mc took this file.
  bool assemble_for(const Machine& machine) const {
    try {
      if (source_ != nullptr && assembled_ == nullptr) {
        assembled_ =
            std::make_unique<Assembly>(source_, expand_macros(*source_, machine.isa), format_);
      }
      return assembled_ != nullptr;
    } catch (const InputError&) {
      return false;
    }
  }

  std::string format_ = "AMDGPU assembly";
  SourcePtr source_;  // null if it has been translated already
  Listing listing_;
  mutable std::unique_ptr<Assembly> assembled_;
  mutable std::weak_ptr<DecodedListing> latest_decoded_;
};

}  // namespace

bool recognises(const SourceFile& source) {
  if (is_disassembly(source)) return true;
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

std::unique_ptr<Input> parse(SourcePtr source) {
  if (is_disassembly(*source)) {
    Translation translation = translate_disassembly(*source, Functions::guessed);
    return std::make_unique<Assembly>(std::move(source), std::move(translation),
                                      "AMDGPU disassembly");
  }
  try {
    return std::make_unique<Assembly>(source);
  } catch (const NeedsAssembler&) {
    return std::make_unique<Assembly>(source, expand_macros(*source),
                                      "AMDGPU assembly with macros");
  }
}

bool recognises_code_object(std::string_view bytes) { return is_binary(bytes); }

std::unique_ptr<Input> parse_code_object(const std::string& name, std::string_view bytes) {
  const auto parse_one = [name](std::string_view one) -> std::unique_ptr<Input> {
    CodeObject object = disassemble(name, one);
    return std::make_unique<Assembly>(std::move(object.disassembly), std::move(object.translation),
                                      "AMDGPU code object");
  };
  try {
    std::vector<std::string> objects = code_objects_in(bytes);
    return objects.size() == 1 ? parse_one(objects.front())
                               : fat_binary(name, std::move(objects), parse_one);
  } catch (const TextError& error) {
    throw InputError({name}, error.what());
  }
}

}  // namespace inflight::amdgpu
