cmake_minimum_required(VERSION 3.25)
project(inflight VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Checks and times the async copies of accelerator kernels")
include(GNUInstallDirs)

option(INFLIGHT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(INFLIGHT_UNITY "Compile files in batches: quicker from scratch, slower after one edit" ON)
option(INFLIGHT_FUZZ "Build the libFuzzer targets; see scripts/sanitizers.cmake" OFF)
option(INFLIGHT_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The same objects go into the shared library, and must be as quick as a program's.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Parsing the same headers again is most of a file's build time, so files are compiled in batches.
# Names that are local to a file must therefore differ within its folder.
set(CMAKE_UNITY_BUILD ${INFLIGHT_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20)

find_package(Boost 1.74 REQUIRED COMPONENTS filesystem)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(PkgConfig REQUIRED)
find_file(D3_SCRIPT d3.min.js PATHS /usr/share/javascript/d3 REQUIRED DOC "D3, version 3.5")
pkg_check_modules(xxHash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(Z3 REQUIRED IMPORTED_TARGET z3)
pkg_check_modules(LibElf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(Decompressors REQUIRED IMPORTED_TARGET libzstd zlib)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET GLOBAL systemc)
# Debian builds SystemC as C++17, and its headers refuse to link unless told the same.
target_compile_definitions(PkgConfig::SystemC INTERFACE SC_CPLUSPLUS=201703L)

# Designated initialisers leave fields to their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wnon-virtual-dtor -Wno-missing-field-initializers
                    $<$<BOOL:${INFLIGHT_WERROR}>:-Werror>)

# GCC 12 warns wrongly about std::string concatenation (GCC bug 105329), and takes a batched file
# for a header.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-subobject-linkage>")

add_subdirectory(sim)
if(INFLIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
