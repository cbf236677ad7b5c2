#include "gfx/detail/paths.h"

#include "gfx/detail/error.h"

#include <windows.h>

namespace fn::gfx::detail {

namespace fs = std::filesystem;

fs::path utf8_path(const std::string& path) {
    std::wstring wide(path.size(), L'\0');
    wide.resize(MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path.data(), static_cast<int>(path.size()),
                                    wide.data(), static_cast<int>(wide.size())));
    require(wide.empty() == path.empty(), "a path is not UTF-8");
    return wide;
}

// MinGW's weakly_canonical knows nothing of links and junctions, so the system is asked.
fs::path real_path(const fs::path& path) {
    const fs::path plain = path.lexically_normal(); // Windows too drops the dots before it follows a link.
    HANDLE file = CreateFileW(plain.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    if (file == INVALID_HANDLE_VALUE) {
        const DWORD error = GetLastError();
        return error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND ? plain : fs::path();
    }
    std::wstring name(GetFinalPathNameByHandleW(file, nullptr, 0, 0), L'\0');
    const DWORD length = GetFinalPathNameByHandleW(file, name.data(), static_cast<DWORD>(name.size()), 0);
    CloseHandle(file);
    if (length == 0 || length >= name.size()) return {};
    name.resize(length);
    // The answer has the prefix of a verbatim path, which MinGW's library takes for a folder's name.
    return name.starts_with(LR"(\\?\UNC\)") ? LR"(\\)" + name.substr(8) : name.substr(4);
}

} // namespace fn::gfx::detail
