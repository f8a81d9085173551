# The sanitizer preset, for `cmake -C`: AddressSanitizer, UndefinedBehaviorSanitizer, the standard
# library's assertions, and the coverage that libFuzzer needs.
set(CMAKE_CXX_COMPILER clang++-22 CACHE STRING "")
set(CMAKE_BUILD_TYPE Sanitize CACHE STRING "")
# SystemC 2.3.4 frees ASan's stack for use after return whenever it switches threads.
set(CMAKE_CXX_FLAGS_SANITIZE "-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS \
-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
-fsanitize-address-use-after-return=never -Wno-deprecated-declarations" CACHE STRING "" FORCE)
set(INFLIGHT_TESTS ON CACHE BOOL "")
set(INFLIGHT_FUZZ ON CACHE BOOL "")
