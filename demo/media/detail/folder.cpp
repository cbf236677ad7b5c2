#include "media/detail/folder.h"

#include "media/detail/numbered_source.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <future>
#include <thread>

namespace fn::media::detail {
namespace {

/// Benchmarks keep their tables beside their pictures, so a picture is known by its name.
constexpr const char* k_picture_extensions =
    "avif,bmp,dpx,exr,gif,heic,heif,j2k,jp2,jpeg,jpg,jxl,pam,pbm,pgm,png,pnm,ppm,qoi,tga,tif,tiff,webp";

/// The pictures that are decoded at once take no more memory than about this.
constexpr std::int64_t k_most_bytes_ahead = std::int64_t{256} << 20;

struct NumberedName {
    std::string name;
    std::string series; ///< The stem, with a slash for each number.
    /// Each with the count of its digits, which orders numbers of any length. There are no leading zeros.
    std::vector<std::pair<std::size_t, std::string>> numbers;
};

NumberedName split_numbers(const std::filesystem::path& file) {
    constexpr const char* k_digits = "0123456789";
    NumberedName split{.name = file.filename()};
    const std::string stem = file.stem();
    for (std::size_t at = 0; at < stem.size();) {
        const std::size_t end = std::min(stem.find_first_not_of(k_digits, at), stem.size());
        if (end == at) {
            split.series += stem[at++];
            continue;
        }
        at = std::min(stem.find_first_not_of('0', at), end);
        split.numbers.emplace_back(end - at, stem.substr(at, end - at));
        split.series += '/';
        at = end;
    }
    return split;
}

class FolderSource final : public NumberedSource {
public:
    FolderSource(const std::string& folder, std::function<std::unique_ptr<Source>(const std::string&)> open)
        : m_files(numbered_pictures(folder)), m_open(std::move(open)) {
        m_info.name = folder;
        start(std::to_string(m_files.size()) + " pictures", std::ssize(m_files));
        const std::int64_t affordable = k_most_bytes_ahead / (std::int64_t{4} * m_info.width * m_info.height);
        m_most_ahead =
            std::max<std::int64_t>(std::min<std::int64_t>(std::thread::hardware_concurrency(), affordable), 1);
    }

private:
    Frame picture(std::int64_t index) override {
        if (index != m_first_ahead) m_ahead.clear();
        for (std::int64_t next = index + std::ssize(m_ahead); next < std::min(index + m_most_ahead, m_info.frame_count);
             ++next)
            m_ahead.push_back(std::async(std::launch::async, [this, next] { return decode(m_files[next]); }));
        auto wanted = std::move(m_ahead.front());
        m_ahead.pop_front();
        m_first_ahead = index + 1;
        return wanted.get();
    }

    Frame decode(const std::string& file) const {
        const auto source = m_open(file);
        if (source->info().kind != SourceKind::picture)
            throw Error(file + ": it has several pages or is an animation, and a folder's frame must be one picture");
        Frame frame;
        if (!source->read(frame) || !frame.damage.empty()) throw Error(source->damage());
        return frame;
    }

    std::vector<std::string> m_files;
    std::function<std::unique_ptr<Source>(const std::string&)> m_open;
    std::int64_t m_most_ahead = 1;
    std::int64_t m_first_ahead = 0;
    std::deque<std::future<Frame>> m_ahead; ///< Last, as it waits for threads that use the rest.
};

} // namespace

std::vector<std::string> numbered_pictures(const std::string& folder) {
    std::vector<NumberedName> names;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
        NumberedName split = split_numbers(entry.path());
        const bool hidden = split.name.starts_with('.'); // such as macOS leaves beside each file
        if (!hidden && !split.numbers.empty() && av_match_ext(split.name.c_str(), k_picture_extensions) != 0)
            names.push_back(std::move(split));
    }
    if (error) throw Error(folder + ": " + error.message());
    if (names.empty()) throw Error(folder + ": the folder has no numbered pictures, such as 0001.jpg");
    std::ranges::sort(names, {}, [](const NumberedName& each) { return std::tie(each.numbers, each.name); });

    std::vector<std::string> paths;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (i > 0 && (names[i].series != names[i - 1].series || names[i].numbers == names[i - 1].numbers))
            throw Error(folder + ": " + names[i - 1].name + " and " + names[i].name +
                        " are not of one series of pictures; give each series a folder of its own");
        paths.push_back(std::filesystem::path(folder) / names[i].name);
    }
    return paths;
}

std::unique_ptr<Source> open_folder(const std::string& folder,
                                    std::function<std::unique_ptr<Source>(const std::string&)> open) {
    return std::make_unique<FolderSource>(folder, std::move(open));
}

} // namespace fn::media::detail
