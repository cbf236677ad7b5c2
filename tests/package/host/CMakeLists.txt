# A program that has Protobuf and ONNX of its own, and loads a plugin that carries fn::gfx_onnx.
cmake_minimum_required(VERSION 3.25)
project(host LANGUAGES CXX)

find_package(fngfx 0.1 REQUIRED COMPONENTS gfx_onnx)
add_library(plugin MODULE plugin.cpp)
target_link_libraries(plugin PRIVATE fn::gfx_onnx)
target_link_options(plugin PRIVATE LINKER:--no-undefined)

find_package(Protobuf REQUIRED)
find_package(ONNX CONFIG REQUIRED)
add_executable(host host.cpp)
set_target_properties(host PROPERTIES ENABLE_EXPORTS ON) # Its symbols then take the place of the plugin's.
target_link_libraries(host PRIVATE $<IF:$<TARGET_EXISTS:onnx_proto>,onnx_proto,ONNX::onnx_proto> ${CMAKE_DL_LIBS})
