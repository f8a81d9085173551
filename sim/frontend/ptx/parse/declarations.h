#pragma once

#include "frontend/ptx/parse/lexer.h"
#include "frontend/ptx/parse/module.h"

/// The grammar of the declarations that may stand both inside a function and outside one.
namespace inflight::ptx {

std::uint64_t read_count(Lexer& lexer, std::uint64_t limit);
/// ".shared .align 16 .b8": a variable that has no name yet, with the size of one element.
Variable read_specifiers(Lexer& lexer);
/// "tile[4][256]".
Variable read_declarator(Lexer& lexer, Variable variable);
/// A whole declaration, up to its semicolon.
void read_variables(Lexer& lexer, std::vector<Variable>& variables);
/// What follows ".file" on line `line`.
void read_file_directive(Lexer& lexer, Module& module, unsigned line);
/// Reads the rest of a .pragma, and says whether it is "nounroll".
bool read_nounroll(Lexer& lexer);

}  // namespace inflight::ptx
