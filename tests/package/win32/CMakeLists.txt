# Someone else's project for Windows, which finds an installed fngfx.
cmake_minimum_required(VERSION 3.25)
project(win32 LANGUAGES CXX)

find_package(fngfx 0.1 REQUIRED COMPONENTS gfx_headless gfx_onnx)
add_executable(all_targets ../consumer/all_targets.cpp)
target_link_libraries(all_targets PRIVATE fn::gfx fn::gfx_headless fn::gfx_onnx)
add_executable(first ../../../demo/embed/first/first.cpp)
target_link_libraries(first PRIVATE fn::gfx fn::gfx_headless)
add_executable(own_window own_window.cpp)
target_link_libraries(own_window PRIVATE fn::gfx opengl32)
add_executable(threads threads.cpp)
target_link_libraries(threads PRIVATE fn::gfx fn::gfx_headless)
