find_package(doctest CONFIG REQUIRED)
find_package(glm CONFIG REQUIRED)
find_package(Threads REQUIRED)

# For programs that call into detail/. Shared libraries hide that, so those programs then link the libraries' objects.
add_library(fngfx_internals INTERFACE)
if(BUILD_SHARED_LIBS)
    foreach(library IN ITEMS fngfx_gfx fngfx_gfx_headless fngfx_gfx_onnx)
        target_link_libraries(fngfx_internals INTERFACE $<TARGET_OBJECTS:${library}> ${library}
                                                        $<TARGET_PROPERTY:${library},LINK_LIBRARIES>)
    endforeach()
endif()

# Plain CPU versions of the algorithms, for the tests and the benchmark.
file(GLOB_RECURSE reference_sources CONFIGURE_DEPENDS reference/*.cpp)
add_library(fngfx_reference STATIC ${reference_sources})
fngfx_configure_target(fngfx_reference)
target_include_directories(fngfx_reference PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR}/shaders)
target_compile_definitions(fngfx_reference PRIVATE FNGFX_DEFAULT_DATA="${PROJECT_SOURCE_DIR}/../shared/data"
                                                   FNGFX_CASE_LISTS="${CMAKE_CURRENT_SOURCE_DIR}/reference/onnx")
target_link_libraries(fngfx_reference PUBLIC fn::gfx_onnx fngfx_internals)

# main(), the GL context and the helpers of every test program.
if(WIN32)
    set(system windows)
else()
    set(system linux)
endif()
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp support/${system}/*.cpp)
add_library(fngfx_test_support STATIC ${support_sources})
fngfx_configure_target(fngfx_test_support)
fngfx_embed_shaders(fngfx_test_support ${CMAKE_CURRENT_SOURCE_DIR}/shaders test_shader_files)
target_include_directories(fngfx_test_support SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/glad)
# One has doctest's implementation and the others the private loader.
set_source_files_properties(support/main.cpp support/test_gpu.cpp support/block_spy.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(fngfx_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(fngfx_test_support PUBLIC fngfx_reference fn::gfx_headless fngfx_host_gl doctest::doctest
                                                Threads::Threads)
# Test cases are long and run once, so optimising them costs more time than it saves. The references are optimised.
target_compile_options(fngfx_test_support INTERFACE $<IF:$<BOOL:${MSVC}>,/Od,-O0>)

add_executable(fngfx-tests)
fngfx_configure_target(fngfx-tests)
target_link_libraries(fngfx-tests PRIVATE fngfx_test_support)
fngfx_use_protozero(fngfx-tests)
foreach(part IN ITEMS core histogram vision nn onnx learned soak)
    file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cpp)
    if(WIN32) # These hold the reader to Protobuf's, which is not built for Windows.
        list(FILTER sources EXCLUDE REGEX "/onnx/test_(messages|mutations).cpp$")
    endif()
    target_sources(fngfx-tests PRIVATE ${sources})
    add_test(NAME ${part} COMMAND fngfx-tests --source-file=*tests/${part}/* --test-suite-exclude=slow*)
    # The generated situations are long, and run no kernel that the other tests of identities do not.
    add_test(NAME ${part}-baseline COMMAND fngfx-tests --source-file=*tests/${part}/* --test-suite-exclude=slow*
                                           --source-file-exclude=*test_identity_situations*)
    # Most of a part's time goes to compiling shaders. After it, the second run finds them in Mesa's cache.
    set_tests_properties(${part}-baseline PROPERTIES ENVIRONMENT FNGFX_TEST_BASELINE=1 LABELS baseline DEPENDS ${part})
endforeach()

# The slow cases of all parts. To keep under 30 minutes, CI leaves out what has the label `long`.
add_test(NAME slow COMMAND fngfx-tests --test-suite=slow)
add_test(NAME slowest COMMAND fngfx-tests --test-suite=slowest)
add_test(NAME slow-baseline COMMAND fngfx-tests --test-suite=slow*)
set_tests_properties(slow PROPERTIES DEPENDS "core;onnx")
set_tests_properties(slowest PROPERTIES LABELS long DEPENDS slow)
set_tests_properties(slow-baseline PROPERTIES ENVIRONMENT FNGFX_TEST_BASELINE=1 DEPENDS slowest)
set_tests_properties(slow-baseline soak-baseline PROPERTIES LABELS "baseline;long")

if(FNGFX_C_API)
    file(GLOB sources CONFIGURE_DEPENDS c/*.cpp)
    target_sources(fngfx-tests PRIVATE ${sources})
    target_link_libraries(fngfx-tests PRIVATE fn::gfx_c)
    add_test(NAME c-api COMMAND fngfx-tests --source-file=*tests/c/*)
endif()

# The library gives a software renderer other kernels than a GPU, and tells them apart by name. Mesa lets the name be
# changed, and other drivers ignore the variable. The seeded graphs take as long as a whole part, so they run apart.
# Of the real models only the first set runs again: compiling them is most of the time.
add_test(NAME nn-gpu COMMAND fngfx-tests --source-file=*tests/nn/*)
add_test(NAME onnx-gpu COMMAND fngfx-tests --source-file=*tests/onnx/*
                               --test-suite-exclude=slow* "--test-case-exclude=seeded graphs*")
add_test(NAME slow-gpu COMMAND fngfx-tests --source-file=*tests/onnx/* --test-suite=slow "--test-case-exclude=each real*")
add_test(NAME graphs-gpu COMMAND fngfx-tests "--test-case=seeded graphs*,planned steps have their sizes baked*")
add_test(NAME dcf-gpu COMMAND fngfx-tests "--test-case=dcf: a track is the same alone*,dcf: a leap*")
set_tests_properties(dcf-gpu nn-gpu onnx-gpu slow-gpu graphs-gpu PROPERTIES LABELS gpu
                     ENVIRONMENT "force_gl_renderer=GPU;FNGFX_REQUIRE_GPU_KERNELS=1")
set_tests_properties(slow-gpu PROPERTIES LABELS "gpu;long" DEPENDS onnx-gpu)

set(FNGFX_TEST_PYTHON "" CACHE FILEPATH "A Python that has third_party/test-requirements.txt; tests/run.sh makes one")
if(FNGFX_TEST_PYTHON)
    add_test(NAME points-onnxruntime
             COMMAND ${FNGFX_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/onnx/check_points.py $<TARGET_FILE:fngfx-tests>)
endif()

# Intel's GPUs get kernels of their own, by name too.
add_test(NAME intel-gpu COMMAND fngfx-tests --source-file=*test_histogram_image*,*tests/nn/test_backward*)
add_test(NAME intel-match COMMAND fngfx-tests "--test-case=templates from one pixel*")
set_tests_properties(intel-gpu intel-match PROPERTIES LABELS gpu
                     ENVIRONMENT "force_gl_renderer=Intel;FNGFX_REQUIRE_GPU_KERNELS=1")

# A host with a 3.3 context, as OBS has. Other drivers than Mesa ignore the variable. The tests of layouts ask
# the driver through functions that the library does not load there.
add_test(NAME core-3.3 COMMAND fngfx-tests --source-file=*tests/core/* --source-file-exclude=*test_layouts*)
set_tests_properties(core-3.3 PROPERTIES ENVIRONMENT MESA_GL_VERSION_OVERRIDE=3.3)

# `core` compiles the trackers' kernels, which are the slowest to compile, so the others that use them wait for it.
set_tests_properties(vision learned soak core-3.3 PROPERTIES DEPENDS core)
# CTest starts with the tests that others wait for, and otherwise with the highest cost, so the short ones come last.
set_tests_properties(onnx slow vision PROPERTIES COST 150)
set_tests_properties(core onnx-gpu graphs-gpu vision-baseline slowest slow-baseline PROPERTIES COST 100)
set_tests_properties(nn nn-gpu dcf-gpu learned onnx-baseline PROPERTIES COST 50)

# Writes docs/<header> for the tests, from `content`. There @text@ is docs/<page>.md, @example@ its first C++ block and
# @sequel@ its second.
function(fngfx_quote_page page header content)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/${page}.md)
    file(READ ${PROJECT_SOURCE_DIR}/docs/${page}.md text)
    string(REGEX MATCH "```cpp\n([^`]*)" block "${text}")
    set(example "${CMAKE_MATCH_1}")
    string(REPLACE "${block}" "" rest "${text}")
    string(REGEX MATCH "```cpp\n([^`]*)" block "${rest}")
    set(sequel "${CMAKE_MATCH_1}")
    file(CONFIGURE OUTPUT docs/${header} CONTENT "${content}" @ONLY)
endfunction()
fngfx_quote_page(histograms histograms_example.h [[@example@]])
fngfx_quote_page(matching matching_example.h [[@example@]])
fngfx_quote_page(pictures pictures_example.h [[@example@]])
fngfx_quote_page(boxes boxes_example.h [[@example@]])
fngfx_quote_page(layers layers_example.h [[@example@]])
fngfx_quote_page(masks masks_example.h [[@example@]])
fngfx_quote_page(models models_example.h [[@example@]])
fngfx_quote_page(tracking tracking_example.h [[@example@]])
fngfx_quote_page(identities identities_example.h [[@example@]])
fngfx_quote_page(identities people_example.h [[@example@@sequel@]])
fngfx_quote_page(detection detection_example.h [[inline void detection_example(const ImageView& image) { @example@ }]])
fngfx_quote_page(operators operators_page.h [[inline constexpr const char* k_operators_page = R"page(@text@)page";]])
set_source_files_properties(nn/test_layers_example.cpp onnx/test_manual.cpp vision/test_manual_examples.cpp
                            vision/test_tracking_example.cpp onnx/test_boxes_example.cpp onnx/test_masks_example.cpp
                            PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/docs)

# Compiles only if every public header can follow the window system's, and the window system's can follow them.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/engine ${PROJECT_SOURCE_DIR}/engine/*.h)
list(FILTER headers EXCLUDE REGEX /detail/)
list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"")
list(JOIN headers "\n" headers)
file(CONFIGURE OUTPUT beside/public_headers.h CONTENT "@headers@\n" @ONLY)
if(WIN32)
    set(window_system win32)
else()
    set(window_system xlib)
endif()
file(GLOB sources CONFIGURE_DEPENDS ${window_system}/*.cpp)
add_library(fngfx_beside OBJECT ${sources})
fngfx_configure_target(fngfx_beside)
set_target_properties(fngfx_beside PROPERTIES UNITY_BUILD OFF)
target_include_directories(fngfx_beside PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/beside)
target_link_libraries(fngfx_beside PRIVATE fngfx_test_support)
target_link_libraries(fngfx-tests PRIVATE fngfx_beside)
add_test(NAME ${window_system} COMMAND fngfx-tests --source-file=*tests/${window_system}/*)

if(WIN32)
    target_link_libraries(fngfx-tests PRIVATE opengl32)
    return() # The rest needs Protobuf or POSIX.
endif()

find_package(CLI11 CONFIG REQUIRED)
include(${PROJECT_SOURCE_DIR}/third_party/onnx.cmake)
target_link_libraries(fngfx-tests PRIVATE onnx_proto)

add_test(NAME ci-steps COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/ci/steps_test.sh)

add_subdirectory(bench)
add_subdirectory(budgets)
add_subdirectory(released)

add_executable(fngfx-follow accuracy/follow.cpp)
fngfx_configure_target(fngfx-follow)
target_link_libraries(fngfx-follow PRIVATE fn::gfx_headless fn::gfx_onnx CLI11::CLI11)

add_executable(fngfx-trials accuracy/trials.cpp)
fngfx_configure_target(fngfx-trials)
target_link_libraries(fngfx-trials PRIVATE fngfx_internals fn::gfx_headless fn::gfx_onnx CLI11::CLI11)

add_executable(fngfx-record accuracy/record.cpp)
fngfx_configure_target(fngfx-record)
target_link_libraries(fngfx-record PRIVATE fngfx_internals fn::gfx_headless CLI11::CLI11)

add_library(fngfx-replay MODULE accuracy/replay.cpp accuracy/hota.cpp reference/identities.cpp)
fngfx_configure_target(fngfx-replay)
target_include_directories(fngfx-replay PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/shaders)
target_compile_options(fngfx-replay PRIVATE -O3 -fno-semantic-interposition)
target_link_libraries(fngfx-replay PRIVATE glm::glm)
set_target_properties(fngfx-replay PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Their time is all in the library and the driver, and CLI11 is slow to optimise.
foreach(tool IN ITEMS fngfx-follow fngfx-trials fngfx-record)
    target_compile_options(${tool} PRIVATE -O0)
endforeach()
