# Someone else's project in C, which finds the installed C library and nothing of C++.
cmake_minimum_required(VERSION 3.25)
project(c LANGUAGES C)

find_package(fngfx 0.1 REQUIRED COMPONENTS gfx_c)
add_executable(linked linked.c frozen.c)
set_target_properties(linked PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(linked PRIVATE -pedantic -Wall -Wextra -Werror)
target_link_libraries(linked PRIVATE fn::gfx_c)
