# The installed package: libraries, public headers, programs, and the files through which CMake and pkg-config find
# them. Every path in it is relative, so it may be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/fngfx)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# Installs fn::<name>, the public headers of its folders in engine/gfx, and <module>.pc.
# Each library has an export set of its own, so that a user of fn::gfx does not need the others' dependencies.
function(fngfx_install_library name module)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "DESCRIPTION;REQUIRES;LIBS" FOLDERS)
    if(NOT TARGET fngfx_${name})
        return()
    endif()
    set_target_properties(fngfx_${name} PROPERTIES INSTALL_RPATH $ORIGIN)
    install(TARGETS fngfx_${name} EXPORT fngfx_${name} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT fngfx_${name} NAMESPACE fn:: DESTINATION ${package_dir})
    foreach(folder IN LISTS arg_FOLDERS)
        file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/engine/${folder}/*.h)
        install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
    endforeach()

    get_target_property(file fngfx_${name} OUTPUT_NAME)
    if(NOT file)
        set(file fngfx_${name})
    endif()
    if(BUILD_SHARED_LIBS)
        set(private_libs ${arg_LIBS})
        set(arg_LIBS "")
    endif()
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${module}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

if(WIN32)
    set(headless_libs "-lopengl32 -lgdi32 -luser32")
else()
    set(headless_libs -lEGL)
endif()
fngfx_install_library(gfx fngfx FOLDERS gfx gfx/vision gfx/nn LIBS -pthread DESCRIPTION "${PROJECT_DESCRIPTION}")
fngfx_install_library(gfx_headless fngfx-headless FOLDERS gfx/headless REQUIRES fngfx LIBS ${headless_libs}
                      DESCRIPTION "An OpenGL context with no display for fngfx")
fngfx_install_library(gfx_onnx fngfx-onnx FOLDERS gfx/onnx REQUIRES fngfx DESCRIPTION "ONNX import for fngfx")
fngfx_install_library(c fngfx-c DESCRIPTION "The C API of fngfx")
if(TARGET fngfx_c)
    install(FILES ${PROJECT_SOURCE_DIR}/engine/c/fngfx.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endif()

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/fngfx-config.cmake.in fngfx-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(fngfx-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/fngfx-config.cmake ${PROJECT_BINARY_DIR}/fngfx-config-version.cmake
        DESTINATION ${package_dir})

# The options decide which programs there are, and demo/run.sh builds only those that it runs.
foreach(program IN ITEMS fngfx fngfx-demo fngfx-bench)
    if(TARGET ${program})
        set_target_properties(${program} PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
        install(TARGETS ${program} OPTIONAL)
    endif()
endforeach()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/third_party/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/third_party)

if(PROJECT_IS_TOP_LEVEL AND NOT WIN32)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The fngfx project" CACHE STRING "The Maintainer field of the .deb")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libglm-dev)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libegl-dev, libgl1-mesa-dri")
    set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Histograms, trackers and neural networks that run in an OpenGL 4.3 renderer.")
    include(CPack)
endif()
