# Wraps the styles and scripts of the HTML pages in ${assets_dir}/page_assets.h. The report's
# scripts are modules. They are joined in this order, and their imports are left out.
set(page_dir ${CMAKE_SOURCE_DIR}/user/output/html/assets)
set(page_modules dom series axes charts lanes timeline sections main)
set(assets_dir ${CMAKE_BINARY_DIR}/assets)

set(page_script "")
foreach(module ${page_modules})
  file(READ ${page_dir}/${module}.js text)
  string(REGEX REPLACE "import [^;]*;\n" "" text "${text}")
  string(APPEND page_script "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_dir}/${module}.js)
endforeach()
file(READ ${page_dir}/page.css page_style)
file(READ ${page_dir}/sizing.css sizing_style)
file(READ ${page_dir}/sizing.js sizing_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${page_dir}/page.css ${page_dir}/sizing.css ${page_dir}/sizing.js)

file(CONFIGURE OUTPUT ${assets_dir}/page_assets.h @ONLY CONTENT [[
#pragma once
constexpr const char* page_style = R"asset(@page_style@)asset";
constexpr const char* page_script = R"asset(@page_script@)asset";
constexpr const char* sizing_style = R"asset(@sizing_style@)asset";
constexpr const char* sizing_script = R"asset(@sizing_script@)asset";
]])
