include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
pkg_check_modules(SystemC REQUIRED QUIET IMPORTED_TARGET systemc)
include(${CMAKE_CURRENT_LIST_DIR}/inflight-targets.cmake)
