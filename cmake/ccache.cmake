# Compiles through ccache if it is installed. The cache is outside the checkout, so that a fresh
# clone in another folder gets the results of earlier builds. Include this before any target.
find_program(CCACHE ccache)
if(NOT CCACHE OR DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  return()
endif()

if(NOT "$ENV{THROTTLESCOPE_CACHE}" STREQUAL "")
  get_filename_component(cache_dir "$ENV{THROTTLESCOPE_CACHE}" ABSOLUTE)
elseif(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(cache_dir "$ENV{XDG_CACHE_HOME}/throttlescope")
else()
  set(cache_dir "$ENV{HOME}/.cache/throttlescope")
endif()

# BASEDIR and NOHASHDIR keep the checkout's path out of the key. ccache handles precompiled headers
# only with this SLOPPINESS. DEPEND saves a run of the preprocessor on each miss.
set(CMAKE_CXX_COMPILER_LAUNCHER env
    "CCACHE_DIR=${cache_dir}/ccache" "CCACHE_BASEDIR=${CMAKE_SOURCE_DIR}" CCACHE_NOHASHDIR=1
    CCACHE_SLOPPINESS=pch_defines,time_macros
    CCACHE_DEPEND=1 CCACHE_MAXSIZE=2G ${CCACHE})
