// Program binaries on disk, one file each, named by a hash of the driver and the source. A file holds a Header and the
// binary. Drivers trust a binary, so it reaches one only if its checksum, which covers the key too, is right.
#include "gfx/detail/device.h"
#include "gfx/detail/paths.h"
#include "gfx/detail/program.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>

namespace fn::gfx::detail {

namespace {

namespace fs = std::filesystem;

struct Header {
    std::uint64_t checksum = 0;
    GLenum format = 0;
    std::uint32_t bytes = 0;
};

constexpr std::uint32_t k_max_binary_bytes = 64u << 20;

std::string key_of(const Device& device, const std::string& source) {
    return text(device.info.vendor, "\n", device.info.renderer, "\n", device.info.version, "\n", source);
}

std::uint64_t checksum(const std::string& key, GLenum format, const std::string& binary) {
    return std::hash<std::string>()(text(format, binary, key));
}

fs::path path_of(const Device& device, const std::string& key) {
    return utf8_path(device.desc.program_cache_dir) / text(std::hash<std::string>()(key), ".program");
}

bool driver_knows(const Device& device, GLenum format) {
    std::vector<GLint> formats(static_cast<std::size_t>(device.integer(GL_NUM_PROGRAM_BINARY_FORMATS)));
    device.gl.GetIntegerv(GL_PROGRAM_BINARY_FORMATS, formats.data());
    return std::find(formats.begin(), formats.end(), static_cast<GLint>(format)) != formats.end();
}

} // namespace

bool load_cached_program(const Device& device, unsigned program, const std::string& source) {
    const std::string key = key_of(device, source);
    std::ifstream file(path_of(device, key), std::ios::binary);
    Header header;
    if (!file.read(reinterpret_cast<char*>(&header), sizeof header) || header.bytes > k_max_binary_bytes) return false;
    std::string binary(header.bytes, '\0');
    if (!file.read(binary.data(), header.bytes) || checksum(key, header.format, binary) != header.checksum)
        return false;
    if (!driver_knows(device, header.format)) return false;

    device.gl.ProgramBinary(program, header.format, binary.data(), static_cast<GLsizei>(header.bytes));
    GLint linked = GL_FALSE;
    device.gl.GetProgramiv(program, GL_LINK_STATUS, &linked);
    return linked == GL_TRUE;
}

void store_cached_program(const Device& device, unsigned program, const std::string& source) {
    GLint length = 0;
    device.gl.GetProgramiv(program, GL_PROGRAM_BINARY_LENGTH, &length);
    if (length <= 0) return;
    std::string binary(static_cast<std::size_t>(length), '\0');
    Header header{.bytes = static_cast<std::uint32_t>(length)};
    device.gl.GetProgramBinary(program, length, nullptr, &header.format, binary.data());
    const std::string key = key_of(device, source);
    header.checksum = checksum(key, header.format, binary);

    // Written under another name and then renamed, so that other processes see a whole file or none.
    const fs::path path = path_of(device, key);
    const fs::path partial = fs::path(path) += text(".", std::chrono::steady_clock::now().time_since_epoch().count());
    std::error_code ignored;
    fs::create_directories(path.parent_path(), ignored);
    std::ofstream file(partial, std::ios::binary);
    file.write(reinterpret_cast<const char*>(&header), sizeof header).write(binary.data(), length);
    file.close();
    if (file) fs::rename(partial, path, ignored);
    fs::remove(partial, ignored);
}

} // namespace fn::gfx::detail
