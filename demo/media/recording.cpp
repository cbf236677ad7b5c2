#include "media/recording.h"

#include "media/gpu_frame.h"
#include "media/writer.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <optional>

namespace fn::media {

struct Recording::State {
    static constexpr std::size_t k_most_waiting = 4;

    struct Item {
        Frame frame;
        std::vector<Annotation> annotations;
    };

    ToneMapper tone_mapper; ///< For the caller's thread, which has the GPU.
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<Item> items;
    bool closed = false;
    bool failed = false;
    std::future<std::int64_t> written; ///< Last, as it waits for the thread that uses the rest.

    bool full() const { return !failed && items.size() >= k_most_waiting; }

    void raise(bool& flag) {
        const std::lock_guard lock(mutex);
        flag = true;
        changed.notify_all();
    }

    /// Waits for an item; nothing once the queue is closed and empty.
    std::optional<Item> pop() {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return closed || !items.empty(); });
        if (items.empty()) return {};
        Item item = std::move(items.front());
        items.pop_front();
        changed.notify_all();
        return item;
    }

    std::int64_t run(std::unique_ptr<VideoWriter> writer) {
        try {
            std::int64_t count = 0;
            for (; auto item = pop(); ++count) writer->write(std::move(item->frame), item->annotations);
            writer->finish();
            return count;
        } catch (const std::exception&) {
            raise(failed);
            throw;
        }
    }
};

Recording::Recording(const std::string& path, const SourceInfo& source) : m_state(std::make_unique<State>()) {
    m_state->written = std::async(std::launch::async, &State::run, m_state.get(),
                                  std::make_unique<VideoWriter>(path, source.width, source.height, source.fps,
                                                                source.pixel_aspect, source.matrix));
}

Recording::~Recording() {
    m_state->raise(m_state->closed);
}

bool Recording::full() const {
    const std::lock_guard lock(m_state->mutex);
    return m_state->full();
}

bool Recording::failed() const {
    const std::lock_guard lock(m_state->mutex);
    return m_state->failed;
}

void Recording::write(Frame frame, std::vector<Annotation> annotations) {
    m_state->tone_mapper.apply(frame);
    std::unique_lock lock(m_state->mutex);
    m_state->changed.wait(lock, [&] { return !m_state->full(); });
    if (!m_state->failed) m_state->items.push_back({std::move(frame), std::move(annotations)});
    m_state->changed.notify_all();
}

std::int64_t Recording::finish() {
    m_state->raise(m_state->closed);
    return m_state->written.get();
}

} // namespace fn::media
