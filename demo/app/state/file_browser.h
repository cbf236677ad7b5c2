// The state of the dialog that chooses a file to open or to save.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace fn::app {

enum class FilePurpose {
    open_source,
    open_model,
    open_points_model,
    open_picture_model,
    save_screenshot,
    save_tracks,
    save_video
};

/// What follows the last slash of a path.
std::string file_name(const std::string& path);

class FileBrowser {
public:
    struct Entry {
        std::string name;
        bool is_folder = false;
    };

    std::string name; ///< As typed: a name in the folder, or a whole path.

    /// Shows the folder that it showed last, or at first the working folder. A file to save is named after `source`.
    void open(FilePurpose purpose, const std::string& source);
    void close() { m_open = false; }
    bool is_open() const { return m_open; }
    FilePurpose purpose() const { return m_purpose; }
    bool saves() const { return m_purpose >= FilePurpose::save_screenshot; }

    const std::string& folder() const { return m_folder; }
    /// Folders first, without hidden ones.
    const std::vector<Entry>& entries() const { return m_entries; }
    /// Why the last step failed or needs confirming; otherwise empty.
    const std::string& notice() const { return m_notice; }

    /// `path` may be relative to the folder.
    void enter(const std::string& path);
    /// Enters `name` if it is a folder; otherwise closes and gives its path. Replacing a file takes a second call.
    std::optional<std::string> accept();

private:
    bool m_open = false;
    FilePurpose m_purpose = FilePurpose::open_source;
    std::string m_folder;
    std::vector<Entry> m_entries;
    std::string m_notice;
    std::string m_to_replace;
};

} // namespace fn::app
