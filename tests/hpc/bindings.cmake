# Fails if the Fortran libraries call some function of the C headers nowhere, or if a constant is
# missing from the module or has another value there.
# Takes NM, HEADERS, LIBRARIES and TYPES (the Fortran source of the constants).
execute_process(COMMAND ${NM} --undefined-only ${LIBRARIES} OUTPUT_VARIABLE called COMMAND_ERROR_IS_FATAL ANY)
file(READ ${TYPES} fortran)

foreach(header IN LISTS HEADERS)
  file(READ ${header} text)
  string(REGEX MATCHALL "\nMLP_API [^(]+" declarations "${text}")
  foreach(declaration IN LISTS declarations)
    string(REGEX MATCH "mlp_[a-z0-9_]+$" name "${declaration}")
    list(APPEND checked ${name})
    # Optional arguments stand for an _ex form, and a communicator is passed to the _f form.
    if(NOT called MATCHES " ${name}(_ex|_f)?\n")
      list(APPEND faults "${name} has no Fortran binding")
    endif()
  endforeach()

  string(REGEX MATCHALL "MLP_[A-Z0-9_]+ = [-0-9a-fx <]+" constants "${text}")
  foreach(constant IN LISTS constants)
    string(REGEX MATCH "(.+) = (.+)" constant "${constant}")
    set(name ${CMAKE_MATCH_1})
    math(EXPR value "${CMAKE_MATCH_2}")
    list(APPEND checked ${name})
    if(NOT fortran MATCHES " ${name} = ${value}[,\n]")
      list(APPEND faults "${name} = ${value} is not in the Fortran module")
    endif()
  endforeach()
endforeach()

if(NOT checked MATCHES "MLP_OK;.*mlp_predict;")
  list(APPEND faults "the headers were not understood")
endif()
if(faults)
  list(JOIN faults "\n" faults)
  message(FATAL_ERROR "${faults}")
endif()
