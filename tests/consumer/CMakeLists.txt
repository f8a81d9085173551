# A program outside the project that uses its library. With INFLIGHT_GIT it fetches the sources;
# without, it finds an installed package.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(INFLIGHT_GIT)
  include(FetchContent)
  FetchContent_Declare(inflight GIT_REPOSITORY ${INFLIGHT_GIT} GIT_TAG ${INFLIGHT_TAG})
  FetchContent_MakeAvailable(inflight)
else()
  find_package(inflight 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cc)
target_link_libraries(consumer PRIVATE inflight::inflight)
