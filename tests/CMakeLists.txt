find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests ${sources})
target_include_directories(unit_tests PRIVATE .)
target_link_libraries(unit_tests cli GTest::gmock GTest::gtest_main)
# Optimising the tests would take longer than running them.
target_compile_options(unit_tests PRIVATE -O0)
add_test(NAME unit_tests COMMAND unit_tests)
target_precompile_headers(unit_tests PRIVATE ${common_headers} <gmock/gmock.h> <gtest/gtest.h>)
set_property(SOURCE request_logs/formats_test.cpp
             PROPERTY COMPILE_DEFINITIONS SAMPLES_DIR="${CMAKE_CURRENT_SOURCE_DIR}/request_logs/samples")
