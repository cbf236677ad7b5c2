# libfngfx, which is always shared. It carries the static C++ libraries, or in a shared build loads them.
file(GLOB sources CONFIGURE_DEPENDS detail/*.cpp)
add_library(fngfx_c SHARED ${sources})
add_library(fn::gfx_c ALIAS fngfx_c)
fngfx_configure_target(fngfx_c)
target_include_directories(fngfx_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(fngfx_c PRIVATE fn::gfx_onnx)
# The ABI only grows, so its number stays. Its users need no C++, of any version.
set_target_properties(fngfx_c PROPERTIES OUTPUT_NAME fngfx EXPORT_NAME gfx_c SOVERSION 1 INTERFACE_COMPILE_FEATURES ""
                                         CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                         DEFINE_SYMBOL FNGFX_BUILDING_C_API)
if(WIN32)
    set_target_properties(fngfx_c PROPERTIES PREFIX "")
    if(MINGW AND NOT BUILD_SHARED_LIBS)
        target_link_options(fngfx_c PRIVATE -static) # So that a host of any compiler needs none of MinGW's DLLs.
    endif()
else()
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/detail/exports.map)
    target_link_options(fngfx_c PRIVATE LINKER:--version-script=${exports})
    set_target_properties(fngfx_c PROPERTIES LINK_DEPENDS ${exports})
endif()
