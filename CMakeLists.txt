cmake_minimum_required(VERSION 3.20)
project(throttlescope VERSION 0.1.0 LANGUAGES CXX)

option(THROTTLESCOPE_TESTS "Build the unit tests" OFF)
option(THROTTLESCOPE_SANITIZE "Build with ASan and UBSan, which rules out static linking" OFF)
option(THROTTLESCOPE_FUZZ "The same, and for libFuzzer, which needs clang" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_DEBUG "-g1")

# A trace can hold any figures, so sums wrap rather than being undefined.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Werror -ffunction-sections -fwrapv)
add_link_options(-Wl,--gc-sections)
if(THROTTLESCOPE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link -O1)
endif()
if(THROTTLESCOPE_SANITIZE OR THROTTLESCOPE_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
else()
  set(static_link -static)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBBPF REQUIRED libbpf>=1.1)
pkg_check_modules(ZLIB REQUIRED zlib)
include(cmake/probes.cmake)

# A library for each folder of user/. What each links is what it may include.
function(add_layer name)
  file(GLOB sources CONFIGURE_DEPENDS user/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX /main.cpp$)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC include user)
  target_link_libraries(${name} PUBLIC ${ARGN})
  if(NOT name STREQUAL base)
    target_precompile_headers(${name} REUSE_FROM base)
  endif()
endfunction()

add_layer(base)
add_layer(node base pthread)
add_layer(capture node ${LIBBPF_STATIC_LDFLAGS})
add_layer(trace base ${ZLIB_STATIC_LDFLAGS} pthread)
add_layer(analysis base)
add_layer(view analysis)
add_layer(cli view capture trace)
# Every file reads these, which takes longer than compiling most of them.
set(common_headers <algorithm> <chrono> <cmath> <functional> <map> <memory> <optional> <span>
    <string> <unordered_map> <variant> <vector> <fmt/core.h>)
target_precompile_headers(base PRIVATE ${common_headers})
add_dependencies(capture probes)
target_include_directories(capture SYSTEM PRIVATE ${probes_dir} ${LIBBPF_INCLUDE_DIRS})
set_property(SOURCE user/cli/command.cpp
             PROPERTY COMPILE_DEFINITIONS THROTTLESCOPE_VERSION="${PROJECT_VERSION}")

add_executable(throttlescope user/cli/main.cpp)
target_link_libraries(throttlescope cli ${static_link})

file(GLOB workload_sources CONFIGURE_DEPENDS vmtests/workload/*.cpp)
add_executable(workload ${workload_sources})
target_link_libraries(workload base pthread ${static_link})

add_executable(trace_fuzzer EXCLUDE_FROM_ALL tests/fuzz/trace_fuzzer.cpp)
target_link_libraries(trace_fuzzer view trace -fsanitize=fuzzer)

if(THROTTLESCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
