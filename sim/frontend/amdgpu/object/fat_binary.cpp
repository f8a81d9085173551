#include "frontend/amdgpu/object/fat_binary.h"

#include <fmt/core.h>

#include <set>

#include "config/machine.h"
#include "frontend/amdgpu/object/elf_file.h"
#include "op/launch_options.h"
#include "text/strings.h"

namespace inflight::amdgpu {
namespace {

class FatBinary final : public Input {
 public:
  FatBinary(const std::string& name, std::vector<std::string> objects, ParseObject parse)
      : file_(name, ""), parse_(std::move(parse)) {
    for (std::string& bytes : objects) {
      const std::string chip = chip_of(bytes);
      chips_.insert(chip);
      // A source file with no kernels still gives an object.
      if (!chip.starts_with("gfx") || section_named(bytes, ".text").empty()) continue;
      Member member{chip, std::move(bytes)};
      const ElfFile elf = read_elf(member.bytes);
      for (const auto& [kernel, descriptor] : elf.descriptors) member.kernels.push_back(kernel);
      if (!member.kernels.empty()) members_.push_back(std::move(member));
    }
    if (members_.empty())
      throw TextError("the file has no kernel for a chip that is replayed; it has code for " +
                      chips());
  }

  std::string format() const override { return "AMDGPU code objects for " + chips(); }
  std::string target() const override {
    const std::string& first = members_.front().chip;
    return std::ranges::count(members_, first, &Member::chip) == std::ssize(members_) ? first : "";
  }

  /// A kernel that several chips have is described as the first has it.
  std::vector<KernelInfo> kernels() const override {
    std::vector<KernelInfo> all;
    std::set<std::string> seen;
    for (const Member& member : members_) {
      if (std::ranges::all_of(member.kernels,
                              [&](const std::string& name) { return seen.contains(name); }))
        continue;
      for (KernelInfo& kernel : input_of(member).kernels()) {
        if (kernel.kind == "kernel" && seen.insert(kernel.name).second)
          all.push_back(std::move(kernel));
      }
    }
    return all;
  }

  std::vector<std::string_view> texts() const override {
    std::vector<std::string_view> all;
    all.reserve(members_.size());
    for (const Member& member : members_) all.emplace_back(member.bytes);
    return all;
  }

  std::string_view listing(const std::string& isa, const std::string& kernel) const override {
    const bool is_only = kernel.empty() && std::ranges::count(members_, isa, &Member::chip) == 1;
    return input_of(is_only ? *std::ranges::find(members_, isa, &Member::chip)
                            : *choose(isa, kernel).first)
        .texts()
        .front();
  }

  std::unique_ptr<Program> bind(const Machine& machine, const LaunchOptions& given) const override {
    const auto [member, kernel] = choose(machine.isa, given.kernel);
    LaunchOptions options = given;
    options.kernel = kernel;
    return input_of(*member).bind(machine, options);
  }

 private:
  struct Member {
    std::string chip;
    std::string bytes;
    std::vector<std::string> kernels = {};
    mutable std::unique_ptr<Input> input = nullptr;
  };

  std::string chips() const { return join(std::vector<std::string>(chips_.begin(), chips_.end())); }

  const Input& input_of(const Member& member) const {
    if (member.input == nullptr) member.input = parse_(member.bytes);
    return *member.input;
  }

  /// Objects that instantiate one template each have a copy of its kernel. The first is taken.
  std::pair<const Member*, std::string> choose(const std::string& isa,
                                               const std::string& wanted) const {
    std::map<std::string, const Member*> owners;
    for (const Member& member : members_) {
      if (member.chip != isa) continue;
      for (const std::string& kernel : member.kernels) owners.emplace(kernel, &member);
    }
    if (owners.empty())
      throw InputError(file_.at(0),
                       fmt::format("the file has code for {}; choose one with --config", chips()));
    std::vector<std::string> names;
    names.reserve(owners.size());
    for (const auto& [name, member] : owners) names.push_back(name);
    const std::string& name = names[choose_kernel_name(names, wanted, file_)];
    return {owners[name], name};
  }

  SourceFile file_;
  ParseObject parse_;
  std::set<std::string> chips_;
  std::vector<Member> members_;
};

}  // namespace

std::unique_ptr<Input> fat_binary(const std::string& name, std::vector<std::string> objects,
                                  ParseObject parse) {
  return std::make_unique<FatBinary>(name, std::move(objects), std::move(parse));
}

}  // namespace inflight::amdgpu
