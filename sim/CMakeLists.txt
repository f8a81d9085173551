# One library for each folder, with the PARTS below it. USES names all that it may include;
# scripts/lint holds the sources to that.
function(inflight_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PARTS;USES;LINKS")
  string(REPLACE "/" "_" name "inflight_${folder}")
  list(TRANSFORM arg_PARTS REPLACE ".+" "${folder}/\\0/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp" ${arg_PARTS})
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
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
  target_sources(${target} PRIVATE ${output})
endfunction()

inflight_folder(text)
inflight_folder(process USES text LINKS Boost::filesystem nlohmann_json::nlohmann_json)
inflight_folder(op USES text)
inflight_folder(config USES text op LINKS yaml-cpp)
inflight_folder(state USES text op)
inflight_folder(explore USES text op config state LINKS PkgConfig::Z3)
inflight_folder(tape USES op)
inflight_folder(check PARTS advice classes findings order shadow USES text op config state tape)
inflight_folder(model PARTS memory unit USES text op config state LINKS PkgConfig::SystemC spdlog::spdlog)
# Their loops are over a few registers or queues, for which vector code costs more than it saves.
target_compile_options(inflight_check PRIVATE -fno-tree-vectorize)
target_compile_options(inflight_model PRIVATE -fno-tree-vectorize)
inflight_folder(profile USES text op config model)

inflight_folder(launch USES text op config check LINKS nlohmann_json::nlohmann_json)

inflight_folder(frontend/simt USES text op config state explore launch)
inflight_folder(frontend/amdgpu PARTS alu asm decode memory object sync terms
                USES text process op config state explore launch frontend/simt
                LINKS yaml-cpp PkgConfig::LibElf PkgConfig::Decompressors)
inflight_folder(frontend/ptx PARTS async exec lanes parse ptxas terms
                USES text op config state explore launch frontend/simt LINKS PkgConfig::LibElf)
inflight_folder(frontend/mosaic USES text op config state explore launch frontend/simt)
inflight_folder(frontend/trace USES text op config state explore launch frontend/simt)

inflight_folder(replay PARTS search USES text process op config explore tape check model profile launch frontend/amdgpu
                frontend/mosaic frontend/ptx frontend/simt frontend/trace
                LINKS nlohmann_json::nlohmann_json spdlog::spdlog)
inflight_folder(cause USES text op config check launch replay LINKS yaml-cpp)
inflight_folder(fix USES text op config check launch replay)
inflight_folder(report USES text op config check profile launch replay cause
                LINKS nlohmann_json::nlohmann_json)
inflight_folder(sweep USES text process op config check launch replay report
                LINKS nlohmann_json::nlohmann_json yaml-cpp PkgConfig::xxHash)
inflight_folder(sweep/report USES text op config check report sweep
                LINKS nlohmann_json::nlohmann_json)
inflight_folder(cli USES text process op config check profile launch replay cause fix report sweep sweep/report
                LINKS CLI11::CLI11 spdlog::spdlog)
set_source_files_properties(cli/command_line.cpp cli/replay_command.cpp PROPERTIES
                            COMPILE_DEFINITIONS INFLIGHT_VERSION="${PROJECT_VERSION}")

add_executable(inflight cli/main.cpp)
target_link_libraries(inflight PRIVATE inflight_cli)
set_target_properties(inflight PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

inflight_embed(inflight_config config/built_in_configs.h ${PROJECT_SOURCE_DIR}/configs/*.yaml)
inflight_embed(inflight_report report/page_files.h
               "${CMAKE_CURRENT_SOURCE_DIR}/report/web/*;${D3_SCRIPT}")

if(SKBUILD)
  include(wheel.cmake)
else()
  include(install.cmake)
endif()
