# The static archive of libelf 0.192, which Debian 13 has, lacks the code for its search trees.
# Only elf_getdata_rawchunk puts anything in such a tree, and nothing here calls it, so the functions
# that set up and free a tree can be empty. If that function is ever called, the link fails on
# eu_tsearch.
if(LIBELF_VERSION VERSION_EQUAL 0.192)
  file(CONFIGURE OUTPUT libelf_search_tree.cpp CONTENT [[
extern "C" __attribute__((weak)) void eu_search_tree_init(void*) {}
extern "C" __attribute__((weak)) void eu_search_tree_fini(void*, void (*)(void*)) {}
]])
  target_sources(node PRIVATE ${CMAKE_BINARY_DIR}/libelf_search_tree.cpp)
  # The linker reads this layer's archive before it finds that libelf needs these functions.
  target_link_options(node INTERFACE LINKER:--undefined=eu_search_tree_init)
endif()
