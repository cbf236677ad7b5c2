cmake_minimum_required(VERSION 3.25)
file(STRINGS engine/gfx/version.h fngfx_version REGEX "^#define FNGFX_VERSION_")
list(TRANSFORM fngfx_version REPLACE "^.* " "")
list(JOIN fngfx_version . fngfx_version)
project(fngfx VERSION ${fngfx_version} DESCRIPTION "Computer vision in OpenGL compute shaders" LANGUAGES C CXX)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS engine/gfx/version.h)

# Inside another project only fn::gfx is built, unless that project asks for more.
option(FNGFX_HEADLESS "Build fn::gfx_headless (needs EGL, except on Windows)" ${PROJECT_IS_TOP_LEVEL})
option(FNGFX_ONNX "Build fn::gfx_onnx (needs protozero)" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(FNGFX_C_API "Build fn::gfx_c, the shared library with the C API" ${PROJECT_IS_TOP_LEVEL}
                       FNGFX_ONNX OFF)
cmake_dependent_option(FNGFX_DEMO "Build the command and the demos (need FFmpeg, GLFW and Dear ImGui)"
                       ${PROJECT_IS_TOP_LEVEL} "NOT WIN32" OFF)
option(FNGFX_TESTS "Build the tests and the benchmark (need doctest, ONNX and Protobuf)" ${PROJECT_IS_TOP_LEVEL})
option(FNGFX_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(FNGFX_WERROR "Treat compiler warnings as errors" OFF)

if((FNGFX_DEMO OR FNGFX_TESTS) AND NOT (FNGFX_HEADLESS AND FNGFX_ONNX))
    message(FATAL_ERROR "The demos and the tests need FNGFX_HEADLESS and FNGFX_ONNX: turn those on, or pass "
                        "-DFNGFX_DEMO=OFF -DFNGFX_TESTS=OFF")
endif()

if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

include(cmake/targets.cmake)
include(cmake/shaders.cmake)
include(third_party/glad.cmake)
if(FNGFX_ONNX)
    include(third_party/protozero.cmake)
endif()

add_subdirectory(engine)

if(FNGFX_DEMO OR FNGFX_TESTS)
    fngfx_add_host_loader()
endif()
if(FNGFX_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(FNGFX_DEMO)
    add_subdirectory(demo)
endif()
if(FNGFX_INSTALL)
    include(cmake/install.cmake)
endif()
