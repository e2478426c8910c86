# Builds the example as C++, against the shared library and against the static one.
cmake_minimum_required(VERSION 3.16)
project(spv2ir_example LANGUAGES CXX)

find_package(spv2ir 0.2 REQUIRED)
set_source_files_properties(compile.c PROPERTIES LANGUAGE CXX)

add_executable(compile compile.c)
target_link_libraries(compile PRIVATE spv2ir::spv2ir)

add_executable(compile_static compile.c)
target_link_libraries(compile_static PRIVATE spv2ir::static)
