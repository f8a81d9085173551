# The public library, and what `cmake --install` and CPack ship.
include(CMakePackageConfigHelpers)

add_library(inflight_library SHARED api/api.cpp)
add_library(inflight::inflight ALIAS inflight_library)
set_target_properties(inflight_library PROPERTIES OUTPUT_NAME inflight EXPORT_NAME inflight
                      VERSION ${PROJECT_VERSION} SOVERSION 0)
target_sources(inflight_library PUBLIC FILE_SET HEADERS BASE_DIRS api
               FILES api/inflight/inflight.h api/inflight/memory.h)
target_link_libraries(inflight_library PUBLIC PkgConfig::SystemC PRIVATE inflight_report)
target_link_options(inflight_library PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
target_compile_features(inflight_library PUBLIC cxx_std_17)
target_compile_definitions(inflight_library PUBLIC SC_CPLUSPLUS=201703L)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/inflight)
install(TARGETS inflight)
install(TARGETS inflight_library EXPORT inflight-targets FILE_SET HEADERS)
install(EXPORT inflight-targets NAMESPACE inflight:: DESTINATION ${package_folder})
write_basic_package_version_file(inflight-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES api/inflight-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/inflight-config-version.cmake
        DESTINATION ${package_folder})
install(DIRECTORY ../configs ../traces DESTINATION share/inflight PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN *.1 EXCLUDE)
install(FILES ../README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ../docs/inflight.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The inflight project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "llvm-22, libsystemc-dev, pkg-config")
include(CPack)
