find_package(glfw3 3.3 CONFIG REQUIRED)
pkg_check_modules(IMGUI REQUIRED IMPORTED_TARGET imgui)

# The application's state needs no window, so the tests link it too.
file(GLOB state_sources CONFIGURE_DEPENDS state/*.cpp)
add_library(fngfx_app_state STATIC ${state_sources})
fngfx_embed_file(fngfx_app_state ${CMAKE_CURRENT_SOURCE_DIR}/shaders/tone.comp fn::app tone_shader)
fngfx_embed_file(fngfx_app_state ${CMAKE_CURRENT_SOURCE_DIR}/shaders/feature_atlas.comp fn::app feature_atlas_shader)
target_link_libraries(fngfx_app_state PUBLIC fngfx_effects fngfx_media fngfx_models fngfx_tables fngfx_host_gl
                                             Threads::Threads
                                      PRIVATE fn::gfx_onnx)

file(GLOB sources CONFIGURE_DEPENDS *.cpp panels/*.cpp ui/*.cpp)
add_executable(fngfx-demo ${sources})
target_compile_definitions(fngfx-demo PRIVATE GLFW_INCLUDE_NONE FNGFX_VERSION="${PROJECT_VERSION}")
target_link_libraries(fngfx-demo PRIVATE fngfx_app_state PkgConfig::IMGUI glfw CLI11::CLI11 ${CMAKE_DL_LIBS})
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 runs once and compiles slowly

foreach(target IN ITEMS fngfx_app_state fngfx-demo)
    fngfx_configure_target(${target})
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
endforeach()
