#include "c/detail/boundary.h"

#include <cstring>

namespace fn::gfx::c {

namespace {

/// Far above any struct's, and far below most values that were never set.
constexpr std::uint32_t k_max_struct_bytes = 4096;

// An array, so that a failure can be told with no memory left, and so that no destructor of a thread's variable keeps
// the library loaded.
thread_local char t_message[8192];

void set_message(std::initializer_list<std::string_view> parts) noexcept {
    std::size_t length = 0;
    for (const std::string_view part : parts) {
        std::size_t count = std::min(part.size(), sizeof t_message - 1 - length);
        const auto is_inside_character = [&] { return count < part.size() && (part[count] & 0xC0) == 0x80; };
        while (count > 0 && is_inside_character()) --count;
        length += part.copy(t_message + length, count);
    }
    t_message[length] = '\0';
}

fngfx_status status_to_c(StatusCode code) {
    switch (code) {
    case StatusCode::ok: return FNGFX_OK;
    case StatusCode::not_ready: return FNGFX_NOT_READY;
    case StatusCode::no_context: return FNGFX_NO_CONTEXT;
    case StatusCode::wrong_context: return FNGFX_WRONG_CONTEXT;
    case StatusCode::empty_object: return FNGFX_INVALID_HANDLE;
    case StatusCode::invalid_argument: return FNGFX_INVALID_ARGUMENT;
    case StatusCode::limit_exceeded: return FNGFX_LIMIT_EXCEEDED;
    case StatusCode::unsupported: return FNGFX_UNSUPPORTED;
    case StatusCode::invalid_data: return FNGFX_INVALID_DATA;
    case StatusCode::io_error: return FNGFX_IO_ERROR;
    case StatusCode::compile_failed: return FNGFX_COMPILE_FAILED;
    case StatusCode::out_of_memory: return FNGFX_OUT_OF_MEMORY;
    case StatusCode::device_lost: return FNGFX_DEVICE_LOST;
    case StatusCode::internal_error: break;
    }
    return FNGFX_INTERNAL_ERROR;
}

} // namespace

fngfx_status answer(const char* name, detail::Callback<> body) noexcept {
    try {
        const Status status = detail::guard(name, body);
        if (!status && status.code != StatusCode::not_ready) set_message({status.message});
        return status_to_c(status.code);
    } catch (const std::bad_alloc&) { // While the message was being made.
        set_message({name, ": out of host memory"});
        return FNGFX_OUT_OF_MEMORY;
    } catch (...) {
        set_message({name, ": an exception of an unknown type was thrown"});
        return FNGFX_INTERNAL_ERROR;
    }
}

void check_size(std::uint32_t size, const char* name) {
    require(size > 0 && size % 4 == 0 && size <= k_max_struct_bytes, "the size of ", name, " is ", size,
            "; set it to the struct's sizeof");
}

void copy_in(void* ours, std::size_t our_size, const void* theirs, std::uint32_t their_size, const char* name) {
    const auto* bytes = static_cast<const unsigned char*>(theirs);
    for (std::size_t i = our_size; i < their_size; ++i) {
        if (bytes[i] != 0) {
            refuse(StatusCode::unsupported, name, " sets byte ", i,
                   ", in a field that is newer than this library's API ", "version ", FNGFX_API_VERSION);
        }
    }
    std::memcpy(ours, theirs, std::min<std::size_t>(our_size, their_size));
}

void copy_out(const void* ours, std::size_t our_size, void* theirs, std::uint32_t their_size) {
    std::memset(theirs, 0, their_size);
    std::memcpy(theirs, ours, std::min<std::size_t>(our_size, their_size));
}

std::uint32_t size_of(const void* theirs, const char* name) {
    const std::uint32_t size = given(static_cast<const std::uint32_t*>(theirs), name);
    check_size(size, name);
    return size;
}

void check_capacity(std::size_t count, std::uint32_t capacity, const void* array, const char* name) {
    if (count > capacity) refuse(StatusCode::limit_exceeded, name, " has room for ", capacity, ", and needs ", count);
    require(array != nullptr || count == 0, name, " is null");
}

} // namespace fn::gfx::c

uint32_t fngfx_api_version() {
    return FNGFX_API_VERSION;
}

const char* fngfx_message() {
    return fn::gfx::c::t_message;
}
