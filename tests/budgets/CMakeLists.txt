add_executable(fngfx-budgets jobs.cpp main.cpp ../onnx/model_text.cpp ../onnx/toy_detectors.cpp
                             ../onnx/toy_pictures.cpp ../onnx/toy_tracker.cpp ../onnx/toy_transformer.cpp)
fngfx_configure_target(fngfx-budgets)
target_include_directories(fngfx-budgets SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/glad)
target_compile_options(fngfx-budgets PRIVATE -O0) # Its time is all in the driver.
target_link_libraries(fngfx-budgets PRIVATE fngfx_reference fn::gfx_headless CLI11::CLI11)
fngfx_use_protozero(fngfx-budgets)

add_test(NAME no-doubles COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/no_doubles.sh)
