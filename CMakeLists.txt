cmake_minimum_required(VERSION 3.20)
project(throttlescope VERSION 0.1.0 LANGUAGES CXX)

option(THROTTLESCOPE_TESTS "Build the unit tests" OFF)
option(THROTTLESCOPE_SANITIZE "Build with ASan and UBSan, which rules out static linking" OFF)
option(THROTTLESCOPE_FUZZ "Build with the sanitizers and for libFuzzer, which needs clang" OFF)
# Each new compiler has new warnings, which must not stop a user's build. The scripts turn this on.
option(THROTTLESCOPE_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_DEBUG "-g1")

if(THROTTLESCOPE_WERROR)
  set(werror -Werror)
endif()
# A trace can hold any numbers, so -fwrapv makes an overflow wrap instead of being undefined.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion ${werror} -fwrapv
                    -ffunction-sections -fdata-sections)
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
pkg_check_modules(LIBELF REQUIRED libelf)
pkg_check_modules(ZLIB REQUIRED zlib)
pkg_check_modules(UTF8PROC REQUIRED libutf8proc)
pkg_check_modules(NCURSES REQUIRED ncursesw)
pkg_check_modules(LIBEVENT REQUIRED libevent_extra libevent_core)
pkg_check_modules(TLS REQUIRED libssl>=3 libcrypto)
find_path(RAPIDJSON_HEADERS rapidjson/reader.h REQUIRED)
find_path(LIBCSV_HEADERS csv.h REQUIRED)
find_path(LIBIBERTY_HEADERS libiberty/demangle.h REQUIRED)
find_path(PROTOZERO_HEADERS protozero/pbf_writer.hpp REQUIRED)
find_path(TOML_HEADERS toml++/toml.h REQUIRED)
include(cmake/ccache.cmake)
include(cmake/probes.cmake)
include(cmake/page.cmake)

# These headers are precompiled, because reading them takes longer than compiling most files.
set(common_headers <algorithm> <chrono> <cmath> <functional> <map> <memory> <optional> <span>
    <string> <unordered_map> <variant> <vector> <fmt/core.h>)

# Each folder of user/ is a library, and may include only the libraries that it links. A layer that
# does little work for each event is optimised for size, and needs its own precompiled header.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS user/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX /main.cpp$)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC include user)
  target_link_libraries(${name} PUBLIC ${ARGN})
  set(header_owner base)
  if(name MATCHES "node|symbols|advice|prometheus|rightsize|output|serve|app|cli")
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-Os>)
    set(header_owner node)
  endif()
  if(name STREQUAL header_owner)
    target_precompile_headers(${name} PRIVATE ${common_headers})
  else()
    target_precompile_headers(${name} REUSE_FROM ${header_owner})
  endif()
endfunction()

add_layer(base ${UTF8PROC_STATIC_LDFLAGS} ${ZLIB_STATIC_LDFLAGS} crypto)
add_layer(domain base)
add_layer(node domain ${LIBELF_STATIC_LDFLAGS} pthread)
add_layer(symbols node iberty)
add_layer(capture symbols ${LIBBPF_STATIC_LDFLAGS})
add_layer(trace domain ${ZLIB_STATIC_LDFLAGS} pthread)
add_layer(analysis domain)
add_layer(simulator domain)
add_layer(query analysis)
add_layer(request_logs analysis csv)
add_layer(predict simulator query)
add_layer(advice predict)
add_layer(sizing analysis)
add_layer(prometheus base event_openssl ${LIBEVENT_STATIC_LDFLAGS} ${TLS_STATIC_LDFLAGS})
add_layer(rightsize advice sizing prometheus)
add_layer(output rightsize ${NCURSES_STATIC_LDFLAGS})
add_layer(serve sizing trace ${LIBEVENT_STATIC_LDFLAGS})
add_layer(app serve output capture request_logs)
add_layer(cli app)
include(cmake/libelf.cmake)
# libevent and OpenSSL can look up names and load modules through libc. A static binary cannot do
# that without the node's libc, and never asks them to, so those functions are left out.
if(static_link)
  foreach(unused getaddrinfo gethostbyname getprotobynumber getservbyname dlopen)
    foreach(layer serve prometheus)
      target_link_options(${layer} INTERFACE LINKER:--wrap=${unused},--defsym=__wrap_${unused}=abort)
    endforeach()
  endforeach()
endif()
# These files run for each event or each series, so they are optimised for speed after all.
set_source_files_properties(
  user/node/names/enricher.cpp user/serve/metrics/exposition.cpp user/output/text/events.cpp
  user/output/export/csv.cpp user/output/export/perfetto.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2> SKIP_PRECOMPILE_HEADERS ON)
# These files run only a few times, so they are optimised for size.
set_source_files_properties(
  user/query/condition.cpp user/query/event_fields.cpp user/query/request_fields.cpp
  user/query/summary_fields.cpp user/request_logs/join/explain.cpp
  user/request_logs/join/matcher.cpp user/request_logs/request_log.cpp
  user/capture/loader/hook_plan.cpp user/capture/loader/loader.cpp
  user/capture/loader/load_failure.cpp user/capture/loader/stack_sampler.cpp
  user/capture/loader/rcu_wait.cpp user/capture/loader/state_dump.cpp
  user/predict/calibration.cpp user/predict/goal.cpp user/predict/predictor.cpp
  user/predict/relatives.cpp user/predict/variant.cpp user/predict/model/model.cpp
  user/predict/model/phases.cpp
  user/analysis/summary/comparison.cpp user/analysis/summary/multi_trace.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os> SKIP_PRECOMPILE_HEADERS ON)
# These files run for each record. As one unit, their small functions can be inlined. The linter
# needs a command for each file, so it turns this off.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  file(GLOB translate_sources CONFIGURE_DEPENDS user/capture/translate/*.cpp)
  set_target_properties(capture PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${translate_sources} PROPERTIES UNITY_GROUP translate)
endif()
# RapidJSON's loops are fast only if they are inlined.
set_source_files_properties(user/request_logs/read/json.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)
add_dependencies(capture probes)
target_include_directories(capture SYSTEM PRIVATE ${probes_dir} ${LIBBPF_INCLUDE_DIRS})
target_include_directories(node SYSTEM PRIVATE ${TOML_HEADERS})
target_include_directories(symbols SYSTEM PRIVATE ${LIBIBERTY_HEADERS})
target_include_directories(output SYSTEM PRIVATE ${assets_dir} ${NCURSES_INCLUDE_DIRS}
                           ${PROTOZERO_HEADERS})
target_include_directories(prometheus SYSTEM PUBLIC ${RAPIDJSON_HEADERS}
                           PRIVATE ${TLS_INCLUDE_DIRS} ${ARCHITECTURE_HEADERS})
set_property(SOURCE user/base/encoding.cpp
             PROPERTY INCLUDE_DIRECTORIES ${TLS_INCLUDE_DIRS} ${ARCHITECTURE_HEADERS})
target_include_directories(request_logs SYSTEM PRIVATE ${RAPIDJSON_HEADERS} ${LIBCSV_HEADERS})
execute_process(COMMAND infocmp -0 -q -Q2 xterm OUTPUT_VARIABLE xterm COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "b64:[^\n]+" xterm "${xterm}")
set_property(SOURCE user/output/tui/terminal.cpp PROPERTY COMPILE_DEFINITIONS BUILT_IN_XTERM="${xterm}")
set_property(SOURCE user/base/version.cpp
             PROPERTY COMPILE_DEFINITIONS THROTTLESCOPE_VERSION="${PROJECT_VERSION}")

add_executable(throttlescope user/cli/main.cpp)
target_link_libraries(throttlescope cli ${static_link})
# A static binary registers its unwind tables at the start, and its first exception sorts them all.
# A live trace would read no events during that time, so the linker makes an index instead. The
# start-up code skips the registration if these two functions are null. -static-pie has the same
# effect, but it needs 1 MiB more memory.
if(static_link)
  target_link_options(throttlescope PRIVATE LINKER:--eh-frame-hdr)
  foreach(unused __register_frame_info __deregister_frame_info)
    target_link_options(throttlescope PRIVATE LINKER:--wrap=${unused},--defsym=__wrap_${unused}=0)
  endforeach()
endif()
include(cmake/packages.cmake)

file(GLOB workload_sources CONFIGURE_DEPENDS vmtests/workload/*.cpp)
add_executable(workload ${workload_sources})
target_link_libraries(workload base pthread ${static_link})

add_executable(empty_hook EXCLUDE_FROM_ALL vmtests/bench/empty_hook.cpp)
target_link_libraries(empty_hook ${LIBBPF_LDFLAGS})

add_library(program_runs MODULE EXCLUDE_FROM_ALL vmtests/bench/program_runs.cpp)

foreach(program busy_cpus load_client)
  add_executable(${program} EXCLUDE_FROM_ALL vmtests/bench/${program}.cpp)
  target_link_libraries(${program} pthread ${static_link})
endforeach()

add_executable(simulated_workload EXCLUDE_FROM_ALL vmtests/bench/simulated_workload.cpp)
target_link_libraries(simulated_workload predict serve ${static_link})
add_executable(simulated_node EXCLUDE_FROM_ALL vmtests/bench/simulated_node.cpp)
target_link_libraries(simulated_node app ${static_link})

add_executable(name_addresses EXCLUDE_FROM_ALL vmtests/bench/name_addresses.cpp)
target_link_libraries(name_addresses symbols ${static_link})

add_executable(trace_fuzzer EXCLUDE_FROM_ALL tests/fuzz/trace_fuzzer.cpp)
target_link_libraries(trace_fuzzer output trace -fsanitize=fuzzer)

add_executable(request_log_fuzzer EXCLUDE_FROM_ALL tests/fuzz/request_log_fuzzer.cpp)
target_link_libraries(request_log_fuzzer request_logs -fsanitize=fuzzer)

add_executable(symbols_fuzzer EXCLUDE_FROM_ALL tests/fuzz/symbols_fuzzer.cpp)
target_link_libraries(symbols_fuzzer symbols -fsanitize=fuzzer)

if(THROTTLESCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/fixtures.cmake)
