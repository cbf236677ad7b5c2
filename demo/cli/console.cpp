#include "cli/console.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <stdexcept>

namespace fn::cli {
namespace {

std::atomic<int> g_signal = 0;
std::atomic<std::int64_t> g_signal_ms = 0;

/// The line of the progress bar while it is on the terminal.
std::string g_bar;

void note_signal(int signal) {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const std::int64_t now_ms = std::int64_t{now.tv_sec} * 1000 + now.tv_nsec / 1'000'000;
    if (g_signal == 0) {
        g_signal_ms = now_ms;
        g_signal = signal;
    } else if (now_ms - g_signal_ms >= 1000) {
        _exit(128 + signal);
    }
}

void erase_bar() {
    if (!g_bar.empty()) std::fputs("\r\x1b[K", stderr);
}

void draw_bar() {
    std::fputs(g_bar.c_str(), stderr);
}

void print_message(const char* kind, const std::string& message) {
    erase_bar();
    std::fprintf(stderr, "%s: %s\n", kind, message.c_str());
    draw_bar();
}

} // namespace

void ignore_write_signals() {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

void defer_stop_signals() {
    struct sigaction action = {};
    action.sa_handler = note_signal;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction before = {};
        sigaction(signal, nullptr, &before);
        if (signal != SIGHUP || before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr); // nohup holds
    }
}

void stop_if_signalled() {
    if (g_signal != 0) throw Stopped{g_signal};
}

void print(std::string_view text) {
    static const bool shares_terminal = isatty(STDOUT_FILENO) != 0;
    if (shares_terminal) erase_bar();
    while (!text.empty()) {
        const ssize_t written = ::write(STDOUT_FILENO, text.data(), text.size());
        if (written >= 0)
            text.remove_prefix(written);
        else if (errno == EPIPE)
            throw Stopped{SIGPIPE};
        else if (errno == EINTR)
            stop_if_signalled();
        else
            throw std::runtime_error(std::string("standard output: ") + std::strerror(errno));
    }
    if (shares_terminal) draw_bar();
}

void note(const std::string& message) {
    print_message("note", message);
}

void warn(const std::string& message) {
    print_message("warning", message);
}

void report_error(const std::string& message) {
    print_message("error", message);
}

ProgressBar::ProgressBar(std::string label, std::string unit) : m_label(std::move(label)), m_unit(std::move(unit)) {}

ProgressBar::~ProgressBar() {
    erase_bar();
    g_bar.clear();
}

void ProgressBar::update(std::int64_t done, std::int64_t total) {
    constexpr std::int64_t k_cells = 24;
    const auto now = Clock::now();
    if (now < m_next_draw || isatty(STDERR_FILENO) == 0) return;
    m_next_draw = now + std::chrono::milliseconds(100);

    std::string line = m_label + " ";
    if (total >= done && total > 0) {
        const std::int64_t filled = k_cells * done / total;
        line += "[" + std::string(filled, '#') + std::string(k_cells - filled, '.') + "] " + std::to_string(done) +
                "/" + std::to_string(total);
    } else {
        line += std::to_string(done);
    }
    const double seconds = std::max(std::chrono::duration<double>(now - m_start).count(), 0.1);
    line += " " + m_unit + ", " + std::to_string(static_cast<std::int64_t>(done / seconds)) + "/s";

    erase_bar();
    g_bar = line;
    draw_bar();
}

} // namespace fn::cli
