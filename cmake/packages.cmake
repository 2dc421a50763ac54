# Defines what `cmake --install` installs, and the packages that CPack builds from it.
include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR})

set(THROTTLESCOPE_NATIVE $<TARGET_FILE:throttlescope>
    CACHE STRING "In a cross build: a binary that runs here, to print the man page and completions")

# Installs what the binary prints when given these arguments.
function(install_printed destination name)
  set(file ${CMAKE_BINARY_DIR}/printed/${name})
  list(JOIN ARGN " " arguments)
  install(CODE "
    file(MAKE_DIRECTORY \"${CMAKE_BINARY_DIR}/printed\")
    execute_process(COMMAND \"${THROTTLESCOPE_NATIVE}\" ${arguments} OUTPUT_FILE \"${file}\"
                    COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${destination})
endfunction()

install(TARGETS throttlescope)
install_printed(${CMAKE_INSTALL_MANDIR}/man8 throttlescope.8 manual)
install_printed(${data}/bash-completion/completions throttlescope completion bash)
set(THROTTLESCOPE_ZSH_DIR ${data}/zsh/site-functions CACHE STRING "Where zsh finds completions")
install_printed(${THROTTLESCOPE_ZSH_DIR} _throttlescope completion zsh)
install(FILES deploy/throttlescope.service DESTINATION lib/systemd/system)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs deploy DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN debian EXCLUDE)

# scripts/package collects the notices of the libraries that the link map names.
target_link_options(throttlescope PRIVATE LINKER:-Map=throttlescope.map)
install(FILES ${CMAKE_BINARY_DIR}/THIRD-PARTY-NOTICES DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(architecture arm64)
else()
  set(architecture amd64)
endif()
set(CPACK_PACKAGE_FILE_NAME throttlescope-${PROJECT_VERSION}-linux-${architecture})
set(CPACK_PACKAGE_CONTACT "The throttlescope project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "shows each stall that a CPU limit causes")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${architecture})
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "An eBPF tracer for CPU throttling, with reports, predictions and Prometheus metrics.")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/postinst
    ${PROJECT_SOURCE_DIR}/deploy/debian/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
