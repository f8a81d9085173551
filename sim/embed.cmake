# Writes OUTPUT, a C++ file in which FUNCTION returns the contents of FILES (separated by '|').
# HEADER declares the function.
string(REPLACE "|" ";" files "${FILES}")
set(rows "")
foreach(path IN LISTS files)
  get_filename_component(name "${path}" NAME)
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND rows "      {\"${name}\", \"${escaped}\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"${HEADER}\"

std::span<const inflight::EmbeddedFile> inflight::${FUNCTION}() {
  using namespace std::literals;
  static constexpr EmbeddedFile kFiles[] = {
${rows}  };
  return kFiles;
}
")
