# What a Python wheel ships: the program, and the libraries that a plain Linux lacks.

# Unlike a RUNPATH, an RPATH also serves the libraries' own needs.
set_target_properties(inflight PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
target_link_options(inflight PRIVATE LINKER:--disable-new-dtags)
install(TARGETS inflight RUNTIME_DEPENDENCY_SET needs DESTINATION bin)
install(RUNTIME_DEPENDENCY_SET needs DESTINATION lib
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|gcc_s|stdc\\+\\+)\\.so")
install(DIRECTORY ../traces DESTINATION share/inflight PATTERN __pycache__ EXCLUDE)
