# With CMAKE_UNITY_BUILD, as the presets have it, each folder of a target is one translation unit. The compiler and
# clang-tidy then read the standard headers once a folder, not once a file. File-local names must differ within a folder.
function(fngfx_group_by_folder target)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} generated)
        if(NOT generated)
            file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
            cmake_path(GET name PARENT_PATH folder)
            string(MAKE_C_IDENTIFIER ${folder} group)
            set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
        endif()
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    # GCC takes an included source for a header.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endfunction()

# The language and warnings of every target of ours. Nothing here reaches a project that uses the library.
function(fngfx_configure_target target)
    target_compile_features(${target} PUBLIC cxx_std_20)
    set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF COMPILE_WARNING_AS_ERROR "${FNGFX_WERROR}")
    if(CMAKE_UNITY_BUILD)
        cmake_language(EVAL CODE "cmake_language(DEFER CALL fngfx_group_by_folder ${target})")
    endif()
    if(WIN32)
        target_compile_definitions(${target} PRIVATE NOMINMAX WIN32_LEAN_AND_MEAN)
    endif()
    if(MSVC)
        # Sources are UTF-8 in any code page, and a folder as one translation unit has many sections.
        target_compile_options(${target} PRIVATE /utf-8 /permissive- /EHsc /bigobj)
        target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
    else()
        # Desc structs are meant to be initialised in part. Refusals are exceptions inside the library, whatever the
        # host's flags say.
        target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                                                 -fexceptions)
        # GCC 12 reports overlapping copies that cannot happen in std::string's operator+ (GCC bug 105329).
        target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
    endif()
endfunction()
