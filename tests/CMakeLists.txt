find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(inflight_tests ${sources})
target_include_directories(inflight_tests PRIVATE .)
target_link_libraries(inflight_tests PRIVATE inflight_cli GTest::gmock_main)
set_source_files_properties(support/files.cpp PROPERTIES
                            COMPILE_DEFINITIONS INFLIGHT_ROOT="${PROJECT_SOURCE_DIR}")
# Optimising tests doubles their build time and gains nothing.
target_compile_options(inflight_tests PRIVATE -O0)
set_target_properties(inflight_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_test(NAME unit COMMAND inflight_tests --gtest_brief=1)
