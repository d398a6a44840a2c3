cmake_minimum_required(VERSION 3.26)
project(kote LANGUAGES CXX)

set(KOTE_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(Threads REQUIRED)

function(ask_python variable code)
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "${code}" OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

ask_python(nanobind_ROOT "import nanobind; print(nanobind.cmake_dir())")
find_package(nanobind CONFIG REQUIRED)

# The pyarrow wheel names its libraries with their version only, so find_library cannot see them.
ask_python(pyarrow_dir "import pyarrow; print(pyarrow.__path__[0])")
file(GLOB arrow_libraries "${pyarrow_dir}/libarrow.*" "${pyarrow_dir}/libarrow_compute.*"
     "${pyarrow_dir}/libparquet.*")

# Fused multiply-adds would make results depend on the processor, and differ from NumPy's.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
if(KOTE_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${KOTE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${KOTE_SANITIZE})
endif()

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS engine/*.cpp)
add_library(engine STATIC ${engine_sources})
# Most of a file's time goes into headers, so each folder is compiled as one unit. That makes a
# name in an anonymous namespace private to its folder. Kernels take long enough on their own.
set_target_properties(engine PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS engine_sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  if(NOT group STREQUAL "kernels" AND NOT source MATCHES "extreme.cpp")
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endif()
endforeach()
target_include_directories(engine PUBLIC engine)
target_include_directories(engine SYSTEM PUBLIC "${pyarrow_dir}/include")
target_compile_options(engine PUBLIC -Wall -Wextra -Wno-missing-field-initializers)
target_link_libraries(engine PUBLIC ${arrow_libraries} Threads::Threads)

file(GLOB_RECURSE binding_sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_engine NB_SUPPRESS_WARNINGS NOSTRIP ${binding_sources})
set_target_properties(_engine PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(_engine PRIVATE bindings)
target_link_libraries(_engine PRIVATE engine)
if(APPLE)
  target_compile_definitions(engine PRIVATE _REENTRANT)  # Declares lgamma_r.
  set_target_properties(_engine PROPERTIES INSTALL_RPATH "@loader_path/../pyarrow")
else()
  set_target_properties(_engine PROPERTIES INSTALL_RPATH "$ORIGIN/../pyarrow")
endif()
install(TARGETS _engine LIBRARY DESTINATION kote)
