#include "media/outputs.h"

#include "media/detail/folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

namespace fn::media {

void refuse_overwrite(const std::string& output, const std::string& input) {
    std::error_code missing;
    if (!std::filesystem::exists(output, missing)) return;
    const bool folder = std::filesystem::is_directory(input, missing);
    const std::vector<std::string> files = folder ? detail::numbered_pictures(input) : std::vector{input};
    const auto same = std::ranges::find_if(
        files, [&](const std::string& file) { return std::filesystem::equivalent(output, file, missing); });
    if (same != files.end())
        throw Error(output + ": this is the input " + *same + ", which would be overwritten; choose another name");
}

void check_output(const std::string& output, const std::vector<std::string>& inputs) {
    for (const std::string& input : inputs) refuse_overwrite(output, input);
    std::error_code unused;
    const auto before = std::filesystem::status(output, unused);
    if (std::filesystem::is_fifo(before)) return; // its reader would take the closing for the end
    const int file = open(output.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
    if (file < 0) throw Error(output + ": " + std::generic_category().message(errno));
    close(file);
    if (before.type() == std::filesystem::file_type::not_found) // the file that was made, and not a link to it
        std::filesystem::remove(std::filesystem::canonical(output, unused), unused);
}

} // namespace fn::media
