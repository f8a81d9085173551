# One library for each folder. USES names all that the folder may include; scripts/lint holds the
# sources to it.
function(inflight_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS")
  string(REPLACE "/" "_" name "inflight_${folder}")
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM arg_USES REPLACE "/" "_")
  list(TRANSFORM arg_USES PREPEND inflight_)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${arg_USES} fmt::fmt Boost::headers PRIVATE ${arg_LINKS})
endfunction()

# Compiles the files that match `pattern` into `target`, behind the function that `header` declares.
function(inflight_embed target header pattern)
  get_filename_component(function ${header} NAME_WE)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  string(JOIN "|" joined ${files})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DHEADER=${header} -DFUNCTION=${function}
            -DFILES=${joined} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS ${files} embed.cmake
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

inflight_folder(text)
inflight_folder(op USES text)
inflight_folder(config USES text op LINKS yaml-cpp)
inflight_folder(state USES text op)
inflight_folder(check USES text op config state)
inflight_folder(model USES text op config state LINKS PkgConfig::SystemC)
inflight_folder(profile USES text op config model)

inflight_embed(inflight_config config/built_in_configs.h ${PROJECT_SOURCE_DIR}/configs/*.yaml)
