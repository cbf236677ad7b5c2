#include "media/reader.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace fn::media {
namespace {

constexpr std::size_t k_frames_ahead = 3;

} // namespace

/// The thread alone uses the source, and never under the lock; all else is guarded by it.
struct Reader::State {
    std::unique_ptr<Source> source;
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<Frame> ready;
    std::vector<Frame> spare;
    std::optional<double> seek_ms;
    bool loop = false;
    bool exhausted = false;
    bool closing = false;
    std::string damage;
    std::int64_t dropped = 0;
    std::thread thread;

    bool live() const { return source->info().kind == SourceKind::camera; }
    bool loops() const { return loop && !live() && source->info().kind != SourceKind::picture; }
    bool ended() const { return exhausted && ready.empty(); }

    void restart(double time_ms) {
        seek_ms = time_ms;
        exhausted = false;
    }

    /// Reads one frame, after a seek if there is one. Damage or a failure is described in `problem`.
    bool decode(std::optional<double> from_ms, Frame& frame, std::string& problem) const {
        try {
            if (from_ms) source->seek(*from_ms);
            const bool decoded = source->read(frame);
            problem = source->damage();
            return decoded;
        } catch (const std::exception& error) {
            problem = error.what();
        }
        return false;
    }

    void deliver(Frame frame) {
        if (live() && !ready.empty()) {
            spare.push_back(std::exchange(ready.front(), std::move(frame)));
            ++dropped;
        } else {
            ready.push_back(std::move(frame));
        }
    }

    void run() {
        std::unique_lock lock(mutex);
        while (true) {
            changed.wait(lock, [&] { return closing || (!exhausted && ready.size() < k_frames_ahead); });
            if (closing) return;
            const auto from_ms = std::exchange(seek_ms, std::nullopt);
            Frame frame;
            if (!spare.empty()) {
                frame = std::move(spare.back());
                spare.pop_back();
            }

            lock.unlock();
            std::string problem;
            const bool decoded = decode(from_ms, frame, problem);
            frame.jump = from_ms.has_value();
            lock.lock();

            if (seek_ms) continue; // overtaken by a newer seek
            if (!problem.empty()) damage = problem;
            if (decoded)
                deliver(std::move(frame));
            else if (loops() && from_ms != 0.0)
                restart(0);
            else
                exhausted = true;
            changed.notify_all();
        }
    }

    bool take(Frame& frame) {
        if (ready.empty()) return false;
        Frame used = std::exchange(frame, std::move(ready.front()));
        ready.pop_front();
        used.planes = nullptr; // back to the decoder
        if (spare.size() < k_frames_ahead) spare.push_back(std::move(used));
        changed.notify_all();
        return true;
    }
};

Reader::Reader(std::unique_ptr<Source> source) : m_state(std::make_unique<State>()) {
    m_state->source = std::move(source);
    m_state->thread = std::thread([state = m_state.get()] { state->run(); });
}

Reader::~Reader() {
    {
        const std::lock_guard lock(m_state->mutex);
        m_state->closing = true;
    }
    m_state->source->interrupt();
    m_state->changed.notify_all();
    m_state->thread.join();
}

const SourceInfo& Reader::info() const {
    return m_state->source->info();
}

bool Reader::poll(Frame& frame) {
    const std::lock_guard lock(m_state->mutex);
    return m_state->take(frame);
}

bool Reader::wait(Frame& frame, std::chrono::milliseconds patience) {
    std::unique_lock lock(m_state->mutex);
    m_state->changed.wait_for(lock, patience, [&] { return m_state->exhausted || !m_state->ready.empty(); });
    return m_state->take(frame);
}

void Reader::seek(double time_ms) {
    if (m_state->live()) return;
    const std::lock_guard lock(m_state->mutex);
    m_state->ready.clear();
    m_state->restart(time_ms);
    m_state->changed.notify_all();
}

void Reader::set_loop(bool loop) {
    const std::lock_guard lock(m_state->mutex);
    const bool was_looping = std::exchange(m_state->loop, loop);
    if (!was_looping && m_state->loops() && m_state->exhausted) m_state->restart(0);
    m_state->changed.notify_all();
}

bool Reader::ended() const {
    const std::lock_guard lock(m_state->mutex);
    return m_state->ended();
}

std::string Reader::damage() const {
    const std::lock_guard lock(m_state->mutex);
    return m_state->damage;
}

std::int64_t Reader::dropped() const {
    const std::lock_guard lock(m_state->mutex);
    return m_state->dropped;
}

} // namespace fn::media
