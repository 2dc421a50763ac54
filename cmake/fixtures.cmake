# Builds what records and replays the capture layer's fixtures. docs/testing.md describes them.
set(fixtures_dir ${CMAKE_SOURCE_DIR}/tests/capture/fixtures)

add_library(recording STATIC EXCLUDE_FROM_ALL tests/capture/recording.cpp)
target_include_directories(recording PUBLIC tests)
target_link_libraries(recording PUBLIC capture ${ZLIB_STATIC_LDFLAGS})

add_executable(record_fixture EXCLUDE_FROM_ALL tests/capture/record_fixture.cpp)
target_link_libraries(record_fixture recording ${static_link})

add_executable(replay_speed EXCLUDE_FROM_ALL tests/capture/replay_speed.cpp)
target_link_libraries(replay_speed recording predict)

# This target boots the guests, and replaces the fixtures in the source tree.
add_custom_target(capture_fixtures
  COMMAND ${fixtures_dir}/record.sh $<TARGET_FILE:record_fixture>
  DEPENDS throttlescope workload
  USES_TERMINAL VERBATIM)

if(TARGET unit_tests)
  target_link_libraries(unit_tests recording)
  set_property(SOURCE tests/capture/replay_test.cpp TARGET_DIRECTORY unit_tests
               PROPERTY COMPILE_DEFINITIONS FIXTURES_DIR="${fixtures_dir}")
endif()
