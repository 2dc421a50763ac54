# Compiles bpf/ into BPF objects, and embeds each in a skeleton header in ${probes_dir}.
find_program(CLANG clang REQUIRED)
find_program(BPFTOOL bpftool PATHS /usr/sbin /sbin REQUIRED)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(probes_arch arm64)
else()
  set(probes_arch x86)
endif()
set(probes_dir ${CMAKE_BINARY_DIR}/probes)
set(probes_flags -target bpf -mcpu=v3 -O2 -g -Wall ${werror} -D__TARGET_ARCH_${probes_arch}
    -I${CMAKE_SOURCE_DIR}/include -idirafter /usr/include/${CMAKE_LIBRARY_ARCHITECTURE}
    -idirafter /usr/${CMAKE_LIBRARY_ARCHITECTURE}/include
    -fdebug-prefix-map=${CMAKE_SOURCE_DIR}=. ${LIBBPF_CFLAGS})
file(MAKE_DIRECTORY ${probes_dir})
file(GLOB probes_sources CONFIGURE_DEPENDS bpf/* include/*.h)

# `gen object` drops the DWARF and keeps the BTF. The generated header is not linted.
function(add_probes name)
  # clang-tidy reads these flags, because the command below is not in compile_commands.json.
  string(JOIN "\n" flag_lines ${probes_flags} ${ARGN})
  file(WRITE ${probes_dir}/${name}/compile_flags.txt "${flag_lines}\n")
  add_custom_command(
    OUTPUT ${probes_dir}/${name}.skel.h
    COMMAND ${CLANG} ${probes_flags} ${ARGN} -c ${CMAKE_SOURCE_DIR}/bpf/probes.bpf.c
            -o ${name}.dwarf.o
    COMMAND ${BPFTOOL} gen object ${name}.bpf.o ${name}.dwarf.o
    COMMAND echo "// NOLINTBEGIN" > ${name}.skel.tmp
    COMMAND ${BPFTOOL} gen skeleton ${name}.bpf.o name ${name}_bpf >> ${name}.skel.tmp
    COMMAND echo "// NOLINTEND" >> ${name}.skel.tmp
    COMMAND sed -n -e "/_bpf__bss {/,/[*]bss;/{/_bpf__bss/d;w ${name}.layout" -e "}" ${name}.skel.tmp
    COMMAND ${CMAKE_COMMAND} -E rename ${name}.skel.tmp ${name}.skel.h
    DEPENDS ${probes_sources}
    WORKING_DIRECTORY ${probes_dir}
    COMMENT "Building ${name}.bpf.o"
    VERBATIM)
endfunction()

# bpf/kernel_read.h explains the two builds. The reader uses one skeleton for both.
add_probes(probes)
add_probes(direct_probes -DDIRECT_READS)
add_custom_command(
  OUTPUT ${probes_dir}/same_layout
  COMMAND diff probes.layout direct_probes.layout
  COMMAND ${CMAKE_COMMAND} -E touch same_layout
  DEPENDS ${probes_dir}/probes.skel.h ${probes_dir}/direct_probes.skel.h
  WORKING_DIRECTORY ${probes_dir}
  COMMENT "Comparing the global variables of the probes"
  VERBATIM)
add_custom_target(probes DEPENDS ${probes_dir}/same_layout)
