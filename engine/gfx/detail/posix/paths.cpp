#include "gfx/detail/paths.h"

namespace fn::gfx::detail {

std::filesystem::path utf8_path(const std::string& path) {
    return path;
}

std::filesystem::path real_path(const std::filesystem::path& path) {
    std::error_code error;
    return std::filesystem::weakly_canonical(path, error);
}

} // namespace fn::gfx::detail
