#include "frontend/trace/compiler.h"

#include <fmt/core.h>

#include "frontend/trace/overrides.h"
#include "frontend/trace/wave.h"
#include "text/strings.h"

namespace inflight::trace {
namespace {

const Statement* find_in(std::span<const Statement> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Statement::name);
  return found == table.end() ? nullptr : &*found;
}

std::vector<Statement> joined(std::initializer_list<std::span<const Statement>> tables) {
  std::vector<Statement> all;
  for (const auto table : tables) all.insert(all.end(), table.begin(), table.end());
  return all;
}

const std::vector<Statement>& declarations() {
  static const std::vector<Statement> all = joined({launch_declarations(), storage_declarations()});
  return all;
}

const std::vector<Statement>& instructions() {
  static const std::vector<Statement> all =
      joined({work_statements(), transfer_statements(), indexed_statements(), barrier_statements(),
              variable_statements(), async_engine_statements()});
  return all;
}

/// Turns nested blocks into one list of steps with jumps.
class Compiler {
 public:
  Compiler(const Outline& outline, Script& script, const LaunchOptions& options)
      : lines_(outline.lines()), script_(script), options_(options), names_(script.launch) {}

  void run() {
    try {
      block(0);
    } catch (const TextError& error) {
      throw InputError(script_.source.at(line().number), error);
    }
    add({.site = new_site("end", line().number), .effect = [](Wave& wave) { wave.end(); }});
  }

 private:
  const Outline::Line& line() const { return lines_[next_ - 1]; }
  Reader take_line() {
    Reader in(lines_[next_++].text, script_, names_, options_);
    in.step.line = line().number;
    return in;
  }
  bool continues_at(std::size_t depth) const {
    return next_ < lines_.size() && lines_[next_].depth == depth;
  }

  void block(std::size_t depth) {
    const std::size_t outer_names = names_.mark();
    while (continues_at(depth)) statement(take_line());
    names_.forget_since(outer_names);
  }

  void body(Reader& in) {
    in.expect(":");
    in.expect_end();
    block(line().depth + 1);
  }

  void statement(Reader in) {
    const Launch& launch = script_.launch;
    if (in.accept_keyword("for")) return loop(in);
    if (in.accept_keyword("if")) return condition(in);
    if (in.accept_keyword("wave")) return role(in, "wave", launch.waves, "waves");
    if (in.accept_keyword("workgroup")) return role(in, "workgroup", launch.workgroups, "grid");
    if (in.accept_keyword("device")) return role(in, "device", launch.devices, "devices");
    if (in.accept_keyword("let")) return let(in);
    if (in.accept_keyword("else") || in.accept_keyword("elif")) {
      throw TextError("no 'if' at this indentation comes just before");
    }
    if (!declaration(in)) instruction(in);
  }

  bool declaration(Reader& in) {
    const Statement* kind = find_in(declarations(), lower_case(in.peek_name()));
    // With no name after it, `barrier` is the instruction.
    if (kind == nullptr || lower_case(in.rest()) == "barrier") return false;
    if (line().depth > 0) {
      throw TextError(fmt::format("a '{}' declaration cannot be inside a block", kind->name));
    }
    in.name();
    kind->read(in);
    in.expect_end();
    return true;
  }

  void instruction(Reader& in) {
    const std::string_view label = in.accept("@") ? in.number() : "";
    in.step.continues = in.accept_keyword("also");
    std::string word = in.keyword("a statement");
    if (in.looking_at(".") && word != "access") {
      in.take(1);
      word += "." + in.keyword("the rest of the statement's name");
    }
    const Statement* kind = find_in(instructions(), word);
    if (kind == nullptr) {
      throw TextError(
          fmt::format("no statement '{}'{}", word, suggestion(word, statement_names())));
    }
    in.step.site = site_for(label, kind->name);
    in.step.effect = kind->read(in);
    in.clauses();
    add(std::move(in.step));
  }

  void let(Reader& in) {
    const std::string_view name = in.name();
    in.expect("=");
    const Expression value = in.expression();
    in.expect_end();
    // Inside a block, a faulty constant is an error only if the block runs.
    if (value.is_constant() && line().depth == 0) return names_.define(name, value.evaluate());
    const auto variable = Expression::Variable{script_.variables++};
    names_.define(name, variable);
    add({.effect = [=](Wave& wave) { wave.assign(variable, value); }});
  }

  void loop(Reader& in) {
    const std::string_view name = in.name("the loop's variable");
    in.expect_keyword("in");
    const Expression begin = in.expression();
    in.expect("..");
    const Expression end = in.expression();
    const Expression stride = in.accept_keyword("step") ? in.expression() : Expression(1);
    const auto counter = Expression::Variable{script_.variables++};
    const std::size_t outer_names = names_.mark();
    names_.define(name, counter);

    const unsigned number = line().number;
    const std::size_t head = add({});
    ++open_loops_;
    body(in);
    add({.line = number, .target = head + 1, .effect = [=](Wave& wave) {
           if (wave.advance(counter, wave(stride)) && wave.is_below(counter, end))
             wave.jump(head + 1);
         }});
    --open_loops_;
    script_.steps[head].target = script_.steps.size();
    script_.steps[head].effect = [=, exit = script_.steps.size()](Wave& wave) {
      require_within(wave(stride), 1, INT64_MAX, "the step");
      wave.assign(counter, begin);
      if (!wave.is_below(counter, end)) wave.jump(exit);
    };
    names_.forget_since(outer_names);
  }

  void condition(Reader& first) {
    std::vector<std::size_t> exits;
    bool more = arm(first, exits);
    while (more) {
      Reader in = take_line();
      if (in.keyword("else") == "elif" || in.accept_keyword("if")) {
        more = arm(in, exits);
      } else {
        body(in);
        more = false;
      }
    }
    for (const std::size_t exit : exits) {
      script_.steps[exit].target = script_.steps.size();
      script_.steps[exit].falls_through = false;
      script_.steps[exit].effect = [to = script_.steps.size()](Wave& wave) { wave.jump(to); };
    }
  }

  /// Reads a test and its block. Returns whether an `else` or `elif` follows.
  bool arm(Reader& in, std::vector<std::size_t>& exits) {
    const std::size_t depth = line().depth;
    const Expression test = in.expression();
    const std::size_t head = add({.is_test = true});
    body(in);
    const bool more =
        continues_at(depth) &&
        is_one_of(lower_case(Scanner(lines_[next_].text).peek_name()), {"else", "elif"});
    if (more) exits.push_back(add({}));
    script_.has_tests = true;
    script_.steps[head].target = script_.steps.size();
    script_.steps[head].effect = [test, to = script_.steps.size()](Wave& wave) {
      if (!wave.holds(test)) wave.jump(to);
    };
    return more;
  }

  /// A block for some of the waves, workgroups or devices.
  void role(Reader& in, std::string_view noun, std::uint32_t count, std::string_view declaration) {
    const auto self = std::get<Expression::Variable>(names_.number(noun));
    const std::int64_t begin = require_within(in.constant(), 0, UINT32_MAX, noun);
    const std::int64_t end = in.accept("..") ? in.constant() : begin + 1;
    if (begin < end && end > count) {
      throw TextError(fmt::format("there is no {} {}: the launch has {}; declare '{} {}' above",
                                  noun, end - 1, counted(count, noun), declaration, end));
    }
    const std::size_t head = add({});
    body(in);
    script_.steps[head].target = script_.steps.size();
    script_.steps[head].effect = [=, to = script_.steps.size()](Wave& wave) {
      if (wave[self] < begin || wave[self] >= end) wave.jump(to);
    };
  }

  std::size_t add(Step step) {
    if (step.line == 0) step.line = line().number;
    if (step.site == nullptr) step.site = new_site("", step.line);
    step.in_loop = open_loops_ > 0;
    script_.steps.push_back(std::move(step));
    return script_.steps.size() - 1;
  }

  const Site* new_site(std::string_view mnemonic, unsigned number) {
    script_.sites.push_back({static_cast<std::uint32_t>(script_.sites.size()), number, mnemonic});
    return &script_.sites.back();
  }

  /// Statements with the same label are one instruction, unrolled.
  const Site* site_for(std::string_view label, std::string_view mnemonic) {
    if (label.empty()) return new_site(mnemonic, line().number);
    const Site*& site = labels_[label];
    if (site == nullptr) site = new_site(mnemonic, line().number);
    return site;
  }

  const std::vector<Outline::Line>& lines_;
  Script& script_;
  const LaunchOptions& options_;
  Names names_;
  std::map<std::string_view, const Site*> labels_;
  std::size_t next_ = 0;
  unsigned open_loops_ = 0;
};

}  // namespace

std::vector<std::string> statement_names() {
  std::vector<std::string> names = {"for", "if", "let", "wave", "workgroup", "device", "also"};
  for (const Statement& statement : declarations()) names.emplace_back(statement.name);
  for (const Statement& statement : instructions()) names.emplace_back(statement.name);
  return names;
}

std::unique_ptr<Script> compile(const Outline& outline, const Machine& machine,
                                const LaunchOptions& options) {
  std::unique_ptr<Script> script(new Script{outline.source(), machine});
  try {
    require_parameters(outline, options);
    script->launch = initial_launch(machine, options);
    script->search = options.search;
    Compiler(outline, *script, options).run();
    apply_data(*script, options);
    apply_aliases(*script, options);
  } catch (const TextError& error) {
    throw InputError({outline.source().name()}, error);
  }
  return script;
}

}  // namespace inflight::trace
