// The table of handles, and the calls that take several kinds.
#include "c/detail/handles.h"

#include "c/detail/views.h"

#include <map>
#include <mutex>

namespace fn::gfx::c {

namespace {

struct Table {
    std::mutex mutex;
    std::map<fngfx_handle, std::shared_ptr<Object>> objects;
    fngfx_handle last = 0;

    auto place_of(fngfx_handle handle, const char* wanted) {
        const auto found = objects.find(handle);
        if (found == objects.end()) {
            refuse(StatusCode::empty_object, "it needs ", wanted, ", but handle ", handle,
                   handle == 0     ? " is null"
                   : handle > last ? " was never created"
                                   : " was destroyed");
        }
        return found;
    }
};

// Never destroyed: when a host exits with a context alive, its GL context may have gone, and a GL call would crash.
Table& table() {
    alignas(Table) static std::byte storage[sizeof(Table)];
    static auto* const instance = new (storage) Table;
    return *instance;
}

} // namespace

std::vector<BufferView> Object::buffers() const {
    refuse_kind("which has no buffer of results");
}

BoxBuffer Object::boxes() const {
    refuse_kind("which has no boxes");
}

fngfx_result Object::fetch(bool) {
    refuse_kind("which has no results to fetch");
}

std::vector<float> Object::points() const {
    refuse_kind("which has no points");
}

std::vector<fngfx_crop> Object::crops() const {
    refuse_kind("which has no crops");
}

void Object::refuse_kind(std::string_view complaint) const {
    refuse(StatusCode::empty_object, "the handle is ", m_kind, ", ", complaint);
}

fngfx_handle add_object(std::shared_ptr<Object> object) {
    const std::lock_guard lock(table().mutex);
    table().objects.emplace(table().last + 1, std::move(object));
    return ++table().last;
}

std::shared_ptr<Object> find_object(fngfx_handle handle, const char* wanted) {
    const std::lock_guard lock(table().mutex);
    return table().place_of(handle, wanted)->second;
}

} // namespace fn::gfx::c

using namespace fn::gfx;
using namespace fn::gfx::c;

fngfx_status fngfx_destroy(fngfx_handle handle) {
    return answer(__func__, [&] {
        std::shared_ptr<Object> object; // Goes after the lock, since a destructor may wait.
        const std::lock_guard lock(table().mutex);
        object = std::move(table().objects.extract(table().place_of(handle, "an object")).mapped());
    });
}

fngfx_status fngfx_buffer_of(fngfx_handle handle, uint32_t part, fngfx_buffer* buffer) {
    return answer(__func__, [&] {
        const std::vector<BufferView> buffers = find_object(handle)->buffers();
        given(buffer, "buffer") = to_c(element(buffers, part, "part"));
    });
}

fngfx_status fngfx_boxes_of(fngfx_handle handle, fngfx_boxes* boxes) {
    return answer(__func__, [&] { write_struct(boxes, "boxes", to_c(find_object(handle)->boxes())); });
}

fngfx_status fngfx_fetch(fngfx_handle handle, int32_t mode, fngfx_result* result) {
    return answer(__func__, [&] {
        const std::shared_ptr<Object> object = find_object(handle);
        size_of(result, "result"); // Before a result is taken, which cannot be put back.
        write_struct(result, "result", object->fetch(flag(mode, "mode")));
    });
}

fngfx_status fngfx_get_points(fngfx_handle handle, float* values, uint32_t capacity) {
    return answer(__func__, [&] { write_values(values, capacity, "values", find_object(handle)->points()); });
}

fngfx_status fngfx_get_crops(fngfx_handle handle, fngfx_crop* crops, uint32_t capacity, uint32_t record_size) {
    return answer(__func__, [&] {
        const std::vector<fngfx_crop> all = find_object(handle)->crops();
        write_records(crops, capacity, record_size, "crops", all.size(), [&](std::size_t i) { return all[i]; });
    });
}
