# Video, the command and the window. They are apart from the engine's tests, which need no FFmpeg, GLFW or Dear ImGui.
find_package(X11 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp app/*.cpp)
add_executable(fngfx-demo-tests ${sources} ../onnx/model_text.cpp ../onnx/toy_detectors.cpp
                                 ../onnx/toy_pictures.cpp ../onnx/toy_tracker.cpp)
fngfx_use_protozero(fngfx-demo-tests)
fngfx_configure_target(fngfx-demo-tests)
target_compile_definitions(fngfx-demo-tests PRIVATE FNGFX_PROGRAM_FOLDER="$<TARGET_FILE_DIR:fngfx>"
                                                    FNGFX_TEST_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")
target_link_libraries(fngfx-demo-tests PRIVATE fngfx_test_support fngfx_media fngfx_models fngfx_tables
                                               fngfx_app_state fngfx_embed_renderer PkgConfig::FFMPEG PkgConfig::PICTURES
                                               X11::X11)
set_source_files_properties(clips.cpp PROPERTIES COMPILE_OPTIONS -O2) # loops over pixels
set_source_files_properties(app/embed_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS FNGFX_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
set_source_files_properties(app/drop.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # Xlib has a macro named Status
add_dependencies(fngfx-demo-tests fngfx fngfx-demo fngfx-embed fngfx-embed-cost)

add_test(NAME demo COMMAND fngfx-demo-tests --source-file-exclude=*tests/demo/app/*)
add_test(NAME app COMMAND fngfx-demo-tests --source-file=*tests/demo/app/*)
# They compile many of the same shaders as each other and as the real models' tests, so one follows the other.
set_tests_properties(demo app PROPERTIES COST 120)
set_tests_properties(demo PROPERTIES DEPENDS slow)
set_tests_properties(app PROPERTIES DEPENDS demo)
