# FROZEN, like all of this folder: what release 0.1.0 promised. It uses nothing else under tests/.
add_executable(fngfx-released main.cpp fields.cpp braces.cpp plain_types.cpp core.cpp vision.cpp nn.cpp)
fngfx_configure_target(fngfx-released)
target_compile_options(fngfx-released PRIVATE -O0)
target_link_libraries(fngfx-released PRIVATE fn::gfx_headless fn::gfx_onnx onnx_proto)

add_test(NAME released-library COMMAND fngfx-released ${CMAKE_CURRENT_BINARY_DIR}/files)
set_tests_properties(released-library PROPERTIES FIXTURES_SETUP released-files)
if(FNGFX_DEMO)
    add_test(NAME released-commands COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/commands.sh $<TARGET_FILE_DIR:fngfx-released>
                                            ${CMAKE_CURRENT_BINARY_DIR}/files)
    set_tests_properties(released-commands PROPERTIES FIXTURES_REQUIRED released-files)
endif()
