# Joins the page, its style and its script, and writes them as two C strings: the parts before and
# after the report's data. Run it as: cmake -DOUTPUT=FILE -P embed.cmake
#
# The script's files become one module, without their imports. So no two files may have the same
# top-level name, and only main.js, which comes last, may use another file while it loads.
cmake_minimum_required(VERSION 3.18)
set(folder ${CMAKE_CURRENT_LIST_DIR})

file(GLOB_RECURSE modules ${folder}/script/*.js)
list(REMOVE_ITEM modules ${folder}/script/main.js)
set(script "")
foreach(module ${modules} ${folder}/script/main.js)
  file(READ ${module} text)
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(APPEND script "${text}")
endforeach()
file(READ ${folder}/style.css style)
file(READ ${folder}/timeline.css timeline_style)
file(READ ${folder}/page.html page)
string(REPLACE "/* STYLE */" "${style}${timeline_style}" page "${page}")
string(REPLACE "/* SCRIPT */" "${script}" page "${page}")

set(marker "<!-- DATA -->")
string(LENGTH "${marker}" length)
string(FIND "${page}" "${marker}" at)
math(EXPR after "${at} + ${length}")
string(SUBSTRING "${page}" 0 ${at} head)
string(SUBSTRING "${page}" ${after} -1 tail)

set(source "")
foreach(part head tail)
  string(HEX "${${part}}" bytes)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND source "const unsigned char html_page_${part}[] = {${bytes}0};\n")
endforeach()
file(WRITE ${OUTPUT} "${source}")
