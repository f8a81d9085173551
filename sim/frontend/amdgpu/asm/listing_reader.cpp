// Builds a Listing from text: comments, labels, directives, and where each function lies.

#include <fmt/core.h>

#include <set>
#include <utility>

#include "frontend/amdgpu/asm/listing.h"
#include "text/numbers.h"
#include "text/scanner.h"
#include "text/strings.h"

namespace inflight::amdgpu {

class Listing::Reader {
 public:
  Reader(Listing& listing, const Translation* translation)
      : listing_(listing), file_(*listing.assembly_), translation_(translation) {}

  void read() {
    for (line_ = 1; line_ <= file_.line_count(); ++line_) {
      try {
        read_line(without_comments(file_.line(line_)));
      } catch (const TextError& error) {
        throw InputError(where(line_), error.what());
      }
    }
    listing_.lines_ascend_ = std::ranges::is_sorted(listing_.statements_, {}, &Statement::line);
    find_functions();
  }

 private:
  Location where(unsigned line) const {
    return file_.at(translation_ == nullptr ? line : translation_->places[line - 1].line);
  }
  unsigned user_line() const {
    return translation_ == nullptr ? line_ : translation_->places[line_ - 1].line;
  }

  void require_expanded(std::string_view what) const {
    if (translation_ == nullptr) throw NeedsAssembler(where(line_), std::string(what));
  }

  void add_statement(std::string_view text) {
    listing_.statements_.push_back({text, user_line(), loc_});
    if (translation_ != nullptr && translation_->is_disassembly) {
      listing_.addresses_.push_back(translation_->places[line_ - 1].address);
    }
  }

  std::string_view without_comments(std::string_view text) {
    std::string kept;
    bool quoted = false;
    std::size_t start = 0;
    std::size_t i = 0;
    for (; i < text.size(); ++i) {
      const char c = text[i];
      const char next = i + 1 < text.size() ? text[i + 1] : ' ';
      if (in_comment_) {
        in_comment_ = c != '*' || next != '/';
        start = in_comment_ ? i + 1 : ++i + 1;
      } else if (c == '"' || quoted) {
        quoted = quoted != (c == '"');
        i += c == '\\' ? 1 : 0;
      } else if (c == ';' || (c == '/' && next == '/')) {
        break;
      } else if (c == '/' && next == '*') {
        kept.append(text.substr(start, i - start)).push_back(' ');
        in_comment_ = true;
        start = ++i + 1;
      }
    }
    const std::string_view rest = text.substr(start, i - start);
    return trim(kept.empty() ? rest : listing_.rewritten_.emplace_back(kept.append(rest)));
  }

  void read_line(std::string_view text) {
    while (!text.empty() && text.front() != '#') {
      const std::size_t word_end = text.front() == '"'        ? text.find('"', 1) + 1
                                   : is_demangled_label(text) ? text.size() - 1
                                                              : text.find_first_of(" \t:=");
      const std::string_view word = unquoted(text.substr(0, word_end));
      const std::string_view rest = word_end < text.size() ? trim(text.substr(word_end)) : "";
      if (rest.starts_with(':')) {
        add_label(word);
        text = trim(rest.substr(1));
        continue;
      }
      if (rest.starts_with('=')) {
        define(word, rest.substr(1));
      } else if (text.front() != '.' || !read_directive(lower_case(word), word, rest)) {
        if (in_code_) add_statement(text);
      }
      return;
    }
  }

  /// As Compiler Explorer shows them: "scale(float*, int):".
  static bool is_demangled_label(std::string_view text) {
    return text.ends_with("):") || text.ends_with(") const:");
  }

  static std::string_view unquoted(std::string_view name) {
    if (consume_prefix(name, "\"")) consume_suffix(name, "\"");
    return name;
  }

  void add_label(std::string_view name) {
    if (!in_code_) return;
    if (parse_integer(name)) require_expanded("a numbered label");
    const auto position = static_cast<std::uint32_t>(listing_.statements_.size());
    if (!listing_.labels_.emplace(name, position).second) {
      throw TextError(fmt::format("the label '{}' is defined twice", name));
    }
    if (!name.starts_with(".L"))
      entries_.push_back({.name = name, .line = user_line(), .begin = position});
  }

  void define(std::string_view symbol, std::string_view value) {
    // Symbols are evaluated on use, so one that changes has no single value.
    const auto [entry, is_new] = listing_.symbols_.emplace(symbol, trim(value));
    if (is_new || entry->second == trim(value)) return;
    require_expanded("a symbol that changes");
    entry->second = {};
  }

  /// Returns false for a directive that puts data among the instructions.
  bool read_directive(const std::string& name, std::string_view written, std::string_view rest) {
    const std::string_view first = unquoted(trim(rest.substr(0, rest.find(','))));
    if (name == ".loc") {
      loc_ = line_;
    } else if (name == ".amdhsa_kernel") {
      descriptor_ = &listing_.descriptors_[first];
      kernels_.insert(first);
    } else if (name == ".end_amdhsa_kernel") {
      descriptor_ = nullptr;
    } else if (descriptor_ != nullptr && name.starts_with(".amdhsa_")) {
      (*descriptor_)[written.substr(std::string_view(".amdhsa_").size())] = rest;
    } else if (is_one_of(name, {".text", ".data", ".rodata", ".bss", ".section"})) {
      in_code_ = name == ".text" || (name == ".section" && holds_code(first, rest));
    } else if (is_one_of(name, {".globl", ".global"}) ||
               (name == ".type" && contains(rest, "function"))) {
      declared_.insert(first);
    } else if (is_one_of(name, {".set", ".equ", ".equiv"})) {
      define(first, rest.substr(rest.find(',') + 1));
    } else if (is_one_of(name, {".amdgcn_target", ".amd_amdgpu_isa"})) {
      const std::string_view chip = first.substr(std::min(first.find("gfx"), first.size()));
      listing_.target_ = chip.substr(0, chip.find(':'));
    } else if (name == ".size") {
      if (!entries_.empty() && entries_.back().name == first && in_code_)
        add_statement(kEndOfFunction);
    } else if (name == ".file") {
      read_file_name(rest);
    } else if (name == ".amdgpu_metadata") {
      read_metadata();
    } else if (name == ".amd_kernel_code_t") {
      skip_to(".end_amd_kernel_code_t");
    } else if (name == ".amdgpu_pal_metadata") {
      skip_to(".end_amdgpu_pal_metadata");
    } else if (is_one_of(name, {".macro", ".rept", ".irp", ".irpc", ".include", ".rep",
                                ".pushsection", ".previous", ".subsection"}) ||
               name.starts_with(".if")) {
      require_expanded(name);
    } else {
      return emits_nothing(name);
    }
    return true;
  }

  /// Any other directive may put bytes among the instructions. Plain alignment pads with s_nop.
  static bool emits_nothing(std::string_view name) {
    const auto prefixes = {".amd", ".hsa_", ".cfi_", ".cv_", ".addrsig", ".loc_"};
    return std::ranges::any_of(prefixes,
                               [&](const char* prefix) { return name.starts_with(prefix); }) ||
           is_one_of(name, {".p2align",      ".align", ".balign",  ".type",      ".weak",
                            ".weakref",      ".local", ".hidden",  ".protected", ".internal",
                            ".extern",       ".comm",  ".lcomm",   ".symver",    ".ident",
                            ".end",          ".print", ".warning", ".altmacro",  ".noaltmacro",
                            ".no_dead_strip"});
  }

  static bool holds_code(std::string_view section, std::string_view attributes) {
    return section.starts_with(".text") || contains(attributes, "\"ax") ||
           contains(attributes, "#execinstr");
  }

  void read_metadata() {
    const unsigned first = line_ + 1;
    skip_to(".end_amdgpu_metadata");
    listing_.metadata_.merge(
        parse_metadata(file_, first, line_ - 1, [&](unsigned line) { return where(line); }));
  }

  void read_file_name(std::string_view rest) {
    const std::optional<std::int64_t> number = parse_integer(take_word(rest));
    Scanner scanner(rest);
    while (number && scanner.looking_at("\"")) {
      auto& [folder, name] = listing_.origin_files_[*number];
      folder = std::exchange(name, scanner.quoted());
    }
  }

  void skip_to(std::string_view directive) {
    const unsigned opened = line_;
    while (!trim(file_.line(line_)).starts_with(directive)) {
      if (++line_ <= file_.line_count()) continue;
      throw InputError(where(opened),
                       fmt::format("'{}' is missing; is the file cut short?", directive));
    }
  }

  void find_functions() {
    std::vector<Function>& functions = listing_.functions_;
    for (const Function& entry : entries_) {
      if (declared_.contains(entry.name) || kernels_.contains(entry.name))
        functions.push_back(entry);
    }
    // Where a snippet has no directives, a function starts at its top.
    if (functions.empty()) {
      const bool is_named = !entries_.empty() && entries_.front().begin == 0;
      functions.push_back(is_named ? entries_.front() : Function{.name = "kernel", .line = 1});
    }
    if (kernels_.empty() && !listing_.is_disassembly()) add_undeclared_functions();
    auto end = static_cast<std::uint32_t>(listing_.statements_.size());
    for (auto function = functions.rbegin(); function != functions.rend(); ++function) {
      describe(*function, std::exchange(end, function->begin));
    }
    std::erase_if(functions,
                  [](const Function& function) { return function.begin == function.end; });
    if (functions.empty()) throw InputError({file_.name()}, "the file holds no instructions");
  }

  /// A label starts a function if no code runs into it, and no branch leads to it or across it.
  void add_undeclared_functions() {
    std::vector<Function>& functions = listing_.functions_;
    const std::vector<Statement>& statements = listing_.statements_;
    std::set<std::uint32_t> starts;
    for (const Function& entry : entries_) {
      if (entry.begin > functions.front().begin && entry.begin < statements.size() &&
          follows_end(entry.begin))
        starts.insert(entry.begin);
    }
    for (const Function& function : functions) starts.erase(function.begin);
    for (std::uint32_t i = 0; i < statements.size() && !starts.empty(); ++i) {
      std::string_view text = statements[i].text;
      const std::string mnemonic = lower_case(take_word(text));
      const auto target = contains(mnemonic, "branch") ? listing_.label(trim(text)) : std::nullopt;
      if (target)
        starts.erase(starts.upper_bound(std::min(i, *target)),
                     starts.upper_bound(std::max(i, *target)));
    }
    for (const Function& entry : entries_) {
      if (starts.erase(entry.begin) > 0) functions.push_back(entry);
    }
    std::ranges::stable_sort(functions, {}, &Function::begin);
  }

  bool follows_end(std::uint32_t statement) const {
    while (statement-- > 0) {
      std::string_view text = listing_.statements_[statement].text;
      const std::string mnemonic = lower_case(take_word(text));
      if (is_one_of(mnemonic, {"s_nop", ".fill", ".p2alignl"})) continue;
      return is_one_of(mnemonic, {"s_endpgm", "s_set_pc_i64", "s_setpc_b64", "s_branch",
                                  "s_code_end", kEndOfFunction});
    }
    return false;
  }

  /// A wave with preloaded arguments starts 256 bytes in. Before LLVM 20, those bytes held a trap
  /// for firmware that cannot preload.
  void skip_preload_header(Function& function) const {
    const auto starts_with = [&](std::initializer_list<std::string_view> mnemonics) {
      std::string_view text =
          function.begin + 1 < function.end ? listing_.statements_[function.begin].text : "";
      return is_one_of(take_word(text), mnemonics);
    };
    if (!starts_with({"s_trap", "s_endpgm"}) ||
        listing_.descriptor_field(function, "user_sgpr_kernarg_preload_length").value_or(0) == 0) {
      return;
    }
    ++function.begin;
    while (starts_with({"s_nop", ".fill"})) ++function.begin;
  }

  void describe(Function& function, std::uint32_t end) const {
    function.end = end;
    if (const auto found = listing_.descriptors_.find(function.name);
        found != listing_.descriptors_.end()) {
      function.descriptor = &found->second;
    }
    skip_preload_header(function);
    if (const auto found = listing_.metadata_.find(function.name);
        found != listing_.metadata_.end()) {
      function.metadata = &found->second;
    }
    const auto ends_program = [](const Statement& statement) {
      return lower_case(statement.text.substr(0, 8)) == "s_endpgm";
    };
    function.is_kernel =
        function.descriptor != nullptr ||
        (kernels_.empty() && std::any_of(listing_.statements_.begin() + function.begin,
                                         listing_.statements_.begin() + end, ends_program));
  }

  Listing& listing_;
  const SourceFile& file_;
  const Translation* translation_;
  unsigned line_ = 0;
  bool in_code_ = true;
  bool in_comment_ = false;
  unsigned loc_ = 0;
  std::map<std::string_view, std::string_view>* descriptor_ = nullptr;
  std::vector<Function> entries_;
  std::set<std::string_view> declared_;
  std::set<std::string_view> kernels_;
};

Listing::Listing(SourcePtr source) : source_(std::move(source)), assembly_(source_) {
  Reader(*this, nullptr).read();
}

Listing::Listing(SourcePtr source, Translation translation)
    : source_(std::move(source)),
      assembly_(std::make_shared<SourceFile>(source_->name(), std::move(translation.assembly))) {
  Reader(*this, &translation).read();
}

}  // namespace inflight::amdgpu
