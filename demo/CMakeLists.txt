find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(CURL 7.85 REQUIRED)
pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET libavdevice libavformat libavcodec libswscale>=6.1 libavutil)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(PICTURES REQUIRED IMPORTED_TARGET GraphicsMagick libexif libpng libtiff-4>=4.5 libwebp libwebpdemux)
find_library(FNGFX_LIBCSV csv REQUIRED)
find_file(FNGFX_FONT DejaVuSans.ttf REQUIRED PATHS /usr/share/fonts
          PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF truetype)

# Embeds `file` in `target`, as `std::span<const unsigned char> space::function()`.
function(fngfx_embed_file target file space function)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
    set(script ${PROJECT_SOURCE_DIR}/cmake/write_file_bytes.cmake)
    add_custom_command(
        OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DSPACE=${space} -DFUNCTION=${function} -DOUTPUT=${output} -P ${script}
        DEPENDS ${file} ${script}
        COMMENT "Embedding ${file}"
        VERBATIM)
    set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
    target_sources(${target} PRIVATE ${output})
endfunction()

# Makes the static library fngfx_<folder>, which the command and the window share.
function(fngfx_add_demo_library folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_library(fngfx_${folder} STATIC ${sources})
    fngfx_configure_target(fngfx_${folder})
    target_include_directories(fngfx_${folder} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(fngfx_${folder} PUBLIC fn::gfx PRIVATE ${ARGN})
endfunction()

fngfx_add_demo_library(media PkgConfig::FFMPEG PkgConfig::PICTURES PkgConfig::STB Threads::Threads)
fngfx_embed_file(fngfx_media ${FNGFX_FONT} fn::media font_data)

fngfx_add_demo_library(tables ${FNGFX_LIBCSV})

fngfx_add_demo_library(models fngfx_tables CURL::libcurl PkgConfig::FFMPEG)
fngfx_embed_file(fngfx_models ${PROJECT_SOURCE_DIR}/assets/models.csv fn::models models_csv)
fngfx_embed_file(fngfx_models ${PROJECT_SOURCE_DIR}/assets/labels.csv fn::models labels_csv)

fngfx_add_demo_library(effects fngfx_media)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(fngfx ${cli_sources})
fngfx_configure_target(fngfx)
target_compile_definitions(fngfx PRIVATE FNGFX_VERSION="${PROJECT_VERSION}")
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 runs once and compiles slowly
target_link_libraries(fngfx PRIVATE fngfx_effects fngfx_media fngfx_models fngfx_tables fn::gfx_headless
                                    fn::gfx_onnx CLI11::CLI11)

add_subdirectory(app)
add_subdirectory(embed)

if(FNGFX_TESTS)
    add_subdirectory(${PROJECT_SOURCE_DIR}/tests/demo ${PROJECT_BINARY_DIR}/tests/demo)
endif()
