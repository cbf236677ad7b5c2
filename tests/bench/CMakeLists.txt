file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fngfx-bench ${sources})
fngfx_configure_target(fngfx-bench)
fngfx_embed_shaders(fngfx-bench ${CMAKE_CURRENT_SOURCE_DIR}/shaders bench_shader_files)
target_link_libraries(fngfx-bench PRIVATE fngfx_reference fn::gfx_headless fngfx_host_gl CLI11::CLI11)

add_executable(fngfx-prices prices/main.cpp)
fngfx_configure_target(fngfx-prices)
target_compile_options(fngfx-prices PRIVATE -O0) # Its time is all in the libraries.
target_link_libraries(fngfx-prices PRIVATE fngfx_reference CLI11::CLI11)
