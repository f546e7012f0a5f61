# A script that turns the page SOURCE of the manual into the man page PAGE. The page's first code
# block is its synopsis.
file(READ ${SOURCE} text)
string(REGEX MATCH "^# [^\n]*\n\n" title "${text}")
string(LENGTH "${title}" length)
string(SUBSTRING "${text}" ${length} -1 text)
if(NOT text MATCHES "^(([^ \n][^\n]*\n)+\n)?(## Synopsis\n\n)?((    [^\n]*\n)+)\n(.*)")
  message(FATAL_ERROR "${SOURCE} does not open with a synopsis")
endif()
set(synopsis "${CMAKE_MATCH_4}")
set(text "${CMAKE_MATCH_1}${CMAKE_MATCH_6}")

# A link becomes a reference to another man page, or else the name of a file of the manual.
set(link "\\[([^][]*)\\]\\(")
get_filename_component(folder ${SOURCE} DIRECTORY)
get_filename_component(folder ${folder} NAME)
string(REGEX REPLACE "\\]\\(([a-z-]+\\.md)" "](../${folder}/\\1" text "${text}")
string(REPLACE "](../" "](" text "${text}")
set(command "reference/(prof|ss[a-z]+)\\.md[^)]*\\)")
string(REGEX REPLACE "\\[(prof|ss[a-z]+)\\]\\(${command}" "**\\2**(1)" text "${text}")
string(REGEX REPLACE "${link}${command}" "\\1 [**\\2**(1)]" text "${text}")
string(REGEX REPLACE "${link}reference/api\\.md[^)]*\\)" "\\1 [**ssapi**(3)]" text "${text}")
string(REGEX REPLACE "${link}([a-z/-]+\\.md)[^)]*\\)" "\\1 [*\\2*]" text "${text}")
string(REGEX REPLACE "${link}#[^)]*\\)" "\\1" text "${text}")

string(REGEX MATCHALL "\n## [^\n]*" headings "${text}")
foreach(heading IN LISTS headings)
  string(TOUPPER "${heading}" capitals)
  string(REPLACE "\n## " "\n# " capitals "${capitals}")
  string(REPLACE "${heading}\n" "${capitals}\n" text "${text}")
endforeach()

# A terminal is too narrow for the tables, so each row becomes a term and its meaning.
string(REGEX REPLACE "\n\\|[^\n]*\n\\|---[^\n]*" "" text "${text}")
string(REGEX REPLACE "\n\\| ?\\| " "\n| " text "${text}")
string(REGEX REPLACE "\n\\| ([^|\n]*) \\| (\\| )?([^\n]*) \\|" "\n\\1\n: \\3\n" text "${text}")
string(REPLACE " | " " — " text "${text}")

set(others "**speedshop**(1), **ssrun**(1), **prof**(1), **ssapi**(3), ")
string(REPLACE "**${NAME}**(${SECTION}), " "" others "${others}")
file(WRITE ${PAGE}.md "# NAME\n\n${NAME} - ${SUMMARY}\n\n# SYNOPSIS\n\n${synopsis}\n"
     "# DESCRIPTION\n\n${text}\n# SEE ALSO\n\n"
     "${others}and the manual in *share/doc/ssrt/docs* of the installation.\n")
string(TOUPPER ${NAME} title)
execute_process(
  COMMAND ${LOWDOWN} -s -Tman --out-no-smarty --parse-no-autolink --parse-no-super -M title=${title}
          -M section=${SECTION} -M "source=ssrt ${VERSION}" -o ${PAGE} ${PAGE}.md
  RESULT_VARIABLE failed)
file(REMOVE ${PAGE}.md)
if(failed)
  message(FATAL_ERROR "lowdown could not make ${PAGE}")
endif()

# Hyphenation would break the names of options and variables. The end of an example restores it
# from the register HY.
file(READ ${PAGE} text)
string(REGEX REPLACE "\n\\.SH[ \n]NAME" "\n.nr HY 0\n.nh\n.ad l\n.SH NAME" text "${text}")
file(WRITE ${PAGE} "${text}")
