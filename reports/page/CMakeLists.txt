# Joins files into a variable, and configures again when one changes.
function(read_assets result)
  set(text "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} part)
    string(APPEND text "${part}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

find_file(KERF_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js
          DOC "The minified bundle of Chart.js 3.9")
if(KERF_CHART_JS)
  read_assets(chart_library ${KERF_CHART_JS})
else()
  message(WARNING "Chart.js was not found, so `kerf html` will draw tables and timelines but no "
                  "charts. Install libjs-chart.js, or set KERF_CHART_JS.")
endif()
read_assets(style web/page.css)
read_assets(script web/format.js web/charts.js web/spans.js web/painter.js web/timeline.js
            web/main.js)
configure_file(assets.cpp.in assets.cpp @ONLY)

kerf_folder_library(kerf_page ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
target_link_libraries(kerf_page PUBLIC kerf_tables)
