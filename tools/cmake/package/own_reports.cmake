# ctest reads this before a project's tests, those that are discovered late included. It gives each its own output folder.
if(COMMAND _add_test)
  return()
endif()

function(add_test name)
  # A list would lose empty arguments, and split at semicolons.
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE ${last})
    string(APPEND quoted " \"\${ARGV${index}}\"")
  endforeach()
  cmake_language(EVAL CODE "_add_test(${quoted})")
  string(REGEX REPLACE "[^A-Za-z0-9_.-]" "_" folder "${name}")
  if(NOT folder STREQUAL name)
    string(MD5 digest "${name}")
    string(SUBSTRING "${folder}" 0 200 folder)
    string(SUBSTRING ${digest} 0 8 digest)
    string(APPEND folder -${digest})
  endif()
  # First, so that an --out of the test's own wins.
  set_tests_properties("${name}" PROPERTIES
                       ENVIRONMENT_MODIFICATION "ASCSIM_OPTIONS=string_prepend:--out=ascsim-out/${folder} ")
endfunction()
