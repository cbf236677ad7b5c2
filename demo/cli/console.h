// Standard output and error, and the ways in which a run is stopped from outside.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace fn::cli {

/// Thrown when the reader of standard output has gone or a signal asks to stop. Destructors finish the open files on
/// the way out, and the program ends quietly with 128 plus the signal's number, as shells report such an end.
struct Stopped {
    int signal = 0;
};

/// Makes a closed pipe and a file size limit errors of the write, which can be handled, rather than signals.
void ignore_write_signals();

/// From now on Ctrl-C, SIGTERM and SIGHUP only take effect in stop_if_signalled(). One more, a second or more after
/// the first, ends the program at once.
void defer_stop_signals();
void stop_if_signalled();

/// Writes to standard output at once. Throws Stopped on a closed pipe and std::runtime_error on a full disk.
void print(std::string_view text);

/// "note: MESSAGE", "warning: MESSAGE" and "error: MESSAGE" on standard error.
void note(const std::string& message);
void warn(const std::string& message);
void report_error(const std::string& message);

/// A bar on standard error if that is a terminal; otherwise nothing.
class ProgressBar {
public:
    ProgressBar(std::string label, std::string unit);
    ~ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    /// `total` is 0 if unknown.
    void update(std::int64_t done, std::int64_t total);

private:
    using Clock = std::chrono::steady_clock;
    std::string m_label;
    std::string m_unit;
    Clock::time_point m_start = Clock::now();
    Clock::time_point m_next_draw = m_start;
};

} // namespace fn::cli
