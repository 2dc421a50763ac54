# Wraps the styles and scripts of the HTML pages in ${assets_dir}/page_assets.h. The report's
# scripts are modules. They are joined in this order, and their imports are left out.
set(page_dir ${CMAKE_SOURCE_DIR}/user/output/html/assets)
set(page_modules dom time series calls scale frame pointer terms address usage charts trade_off answer
                 stalls lanes hover timeline flame groups comparison sections bar main)
set(page_styles page tables charts flame print)
set(assets_dir ${CMAKE_BINARY_DIR}/assets)

set(page_script "")
foreach(module ${page_modules})
  file(READ ${page_dir}/${module}.js text)
  string(REGEX REPLACE "import [^;]*;\n" "" text "${text}")
  string(APPEND page_script "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_dir}/${module}.js)
endforeach()
set(page_style "")
foreach(style ${page_styles})
  file(READ ${page_dir}/styles/${style}.css text)
  string(APPEND page_style "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_dir}/styles/${style}.css)
endforeach()
file(READ ${page_dir}/styles/sizing.css sizing_style)
file(READ ${page_dir}/sizing.js sizing_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${page_dir}/styles/sizing.css ${page_dir}/sizing.js)

file(CONFIGURE OUTPUT ${assets_dir}/page_assets.h @ONLY CONTENT [[
#pragma once
constexpr const char* page_style = R"asset(@page_style@)asset";
constexpr const char* page_script = R"asset(@page_script@)asset";
constexpr const char* sizing_style = R"asset(@sizing_style@)asset";
constexpr const char* sizing_script = R"asset(@sizing_script@)asset";
]])
