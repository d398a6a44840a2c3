# The fuzz targets, with only the part of the engine that they reach. Needs Clang and libFuzzer.
cmake_minimum_required(VERSION 3.26)
project(kote_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND "${Python_EXECUTABLE}" -c "import pyarrow; print(pyarrow.__path__[0])"
                OUTPUT_VARIABLE pyarrow_dir OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
file(GLOB arrow_libraries "${pyarrow_dir}/libarrow.*" "${pyarrow_dir}/libparquet.*")
cmake_path(SET engine NORMALIZE "${PROJECT_SOURCE_DIR}/../engine")

include_directories("${engine}")
include_directories(SYSTEM "${pyarrow_dir}/include")
# GCC's name for ASan, by which the engine's allocator knows not to reuse blocks.
add_compile_definitions(__SANITIZE_ADDRESS__=1 _GLIBCXX_ASSERTIONS)
add_compile_options(-O1 -gline-tables-only -ffp-contract=off -fno-omit-frame-pointer
                    -fsanitize=address,undefined -fno-sanitize-recover=all
                    -Wno-deprecated-declarations)
add_link_options(-fsanitize=address,undefined,fuzzer)
# A function that no target reaches may call into the rest of the engine, so it is dropped.
add_compile_options(-ffunction-sections)
add_link_options(LINKER:--gc-sections)

# What lies under both parsers gives the fuzzer no feedback, which would only distract it.
file(GLOB base CONFIGURE_DEPENDS "${engine}/column/*.cpp")
foreach(name exec/pause exec/run exec/thread_pool
             expr/sql/interval expr/sql/wide io/bitmap plan/memory_table)
  list(APPEND base "${engine}/${name}.cpp")
endforeach()
add_library(base STATIC ${base})
set_target_properties(base PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(base PUBLIC ${arrow_libraries})

foreach(format parquet csv)
  file(GLOB sources CONFIGURE_DEPENDS "${engine}/io/${format}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/(column_types|fetching|footer|parquet_table|row_claims|supplied_field)\\.cpp$")
  add_library(${format}_reader STATIC ${sources})
  set_target_properties(${format}_reader PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${format}_reader PRIVATE -fsanitize=fuzzer-no-link)
  target_link_libraries(${format}_reader PUBLIC base)

  file(GLOB sources CONFIGURE_DEPENDS ${format}/*.cpp)
  add_executable(fuzz_${format} ${sources})
  set_target_properties(fuzz_${format} PROPERTIES UNITY_BUILD ON)
  target_link_libraries(fuzz_${format} PRIVATE ${format}_reader)
endforeach()
