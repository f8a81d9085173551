find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(inflight_tests ${sources})
target_include_directories(inflight_tests PRIVATE .)
target_link_libraries(inflight_tests PRIVATE inflight_cli GTest::gmock_main nlohmann_json::nlohmann_json
                                             PkgConfig::SystemC)
set_source_files_properties(support/files.cpp PROPERTIES
                            COMPILE_DEFINITIONS INFLIGHT_ROOT="${PROJECT_SOURCE_DIR}")
# Optimising tests doubles their build time and gains nothing.
target_compile_options(inflight_tests PRIVATE -O0)
set_target_properties(inflight_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_test(NAME unit COMMAND inflight_tests --gtest_brief=1)

set(llvm_tools /usr/lib/llvm-22/bin)
add_test(NAME lit COMMAND ${llvm_tools}/lit --verbose ${CMAKE_CURRENT_SOURCE_DIR}/fix/lit
                          -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${llvm_tools})

# Debian's own Python is the one that sees Debian's modules.
add_test(NAME manual COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/docs/manual_test.py)
set_tests_properties(manual PROPERTIES ENVIRONMENT INFLIGHT=$<TARGET_FILE:inflight>)

if(INFLIGHT_FUZZ)
  add_executable(inflight_fuzz fuzz/fuzz.cpp fuzz/mutator.cpp support/files.cpp)
  target_include_directories(inflight_fuzz PRIVATE .)
  target_link_libraries(inflight_fuzz PRIVATE inflight_cli -fsanitize=fuzzer)
  set_target_properties(inflight_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
