# Run by fngfx_embed_shaders with FOLDER, FUNCTION and OUTPUT.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.comp ${FOLDER}/*.glsl)
set(entries "")
foreach(name IN LISTS names)
    file(READ ${FOLDER}/${name} text)
    # With `sv` the compiler need not count the characters, which takes Clang past its limit of steps.
    string(APPEND entries "{\"${name}\", R\"glsl(${text})glsl\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"gfx/detail/shader_source.h\"
namespace fn::gfx::detail {
std::span<const ShaderFile> ${FUNCTION}() {
using namespace std::string_view_literals;
static constexpr ShaderFile files[] = {
${entries}};
return files;
}
}
")
