# A toolchain file for cross builds. ARM64_ROOT holds the target's static libraries.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
# FORCE makes an existing build folder follow a new ARM64_ROOT.
set(CMAKE_EXE_LINKER_FLAGS "-L${ARM64_ROOT}/usr/lib/aarch64-linux-gnu" CACHE STRING "" FORCE)
# OpenSSL has headers that differ between architectures.
set(ARCHITECTURE_HEADERS "${ARM64_ROOT}/usr/include/aarch64-linux-gnu")
