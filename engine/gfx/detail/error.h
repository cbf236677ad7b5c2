// Refusals. Inside the library a refusal is thrown; `guard` (and `call`, in gpu.h) turn it into a Status at the edge.
// Check first and change afterwards, so that a refused call changes nothing.
#pragma once

#include "gfx/status.h"

#include <glm/vec2.hpp>

#include <cstdint>
#include <exception>
#include <string_view>
#include <type_traits>
#include <utility>

namespace fn::gfx::detail {

FNGFX_EXPORT void append_text(std::string& out, float value);
FNGFX_EXPORT void append_text(std::string& out, double value);
inline void append_text(std::string& out, std::string_view value) {
    out += value;
}
template <class T>
std::enable_if_t<std::is_integral_v<T>> append_text(std::string& out, T value) {
    out += std::to_string(value);
}
/// A size, as "640x480".
inline void append_text(std::string& out, glm::ivec2 size) {
    out += std::to_string(size.x) + "x" + std::to_string(size.y);
}

/// Joins strings, numbers and sizes, the same in every locale.
template <class... Parts>
std::string text(const Parts&... parts) {
    std::string out;
    (append_text(out, parts), ...);
    return out;
}

/// Exported, since one library catches what another throws.
struct FNGFX_EXPORT Refusal : std::exception {
    Status status;

    explicit Refusal(Status why) : status(std::move(why)) {}
    [[nodiscard]] const char* what() const noexcept override { return status.message.c_str(); }
};

template <class... Parts>
[[noreturn]] void refuse(StatusCode code, const Parts&... parts) {
    throw Refusal({code, text(parts...)});
}

/// Refuses with `invalid_argument` unless `condition` holds. The parts are joined only on failure.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
    if (!condition) refuse(StatusCode::invalid_argument, parts...);
}

/// Refuses with `limit_exceeded`: "`what` is `value`; the limit is `limit`".
template <class Value, class Limit>
void require_at_most(Value value, Limit limit, std::string_view what) {
    if (std::cmp_greater(value, limit))
        refuse(StatusCode::limit_exceeded, what, " is ", value, "; the limit is ", limit);
}

/// `invalid_argument` below `least`, `limit_exceeded` above `most`.
FNGFX_EXPORT void require_range(std::int64_t value, std::int64_t least, std::int64_t most, std::string_view what);

/// Refuses a value that is not one of those from 0 to `last`.
template <class Enum>
void require_enum(Enum value, Enum last, std::string_view type) {
    require(static_cast<unsigned>(value) <= static_cast<unsigned>(last), static_cast<int>(value), " is not a ", type);
}

/// Refuses with the failure, if any, of a public call made inside another. It takes a Status, a Result or an object.
template <class Outcome>
Outcome pass_on(Outcome outcome) {
    if constexpr (std::is_same_v<Outcome, Status>) {
        if (!outcome) throw Refusal(std::move(outcome));
    } else {
        pass_on(outcome.status);
    }
    return outcome;
}

/// A borrowed callable; cheaper to compile and to call than `std::function`.
template <class... Args>
class Callback {
public:
    template <class F>
    Callback(const F& f)
        : m_object(&f), m_call([](const void* object, Args... args) { (*static_cast<const F*>(object))(args...); }) {}
    void operator()(Args... args) const { m_call(m_object, args...); }

private:
    const void* m_object;
    void (*m_call)(const void*, Args...);
};

/// Runs the body of a public call that needs no GL context. Whatever it throws comes back as "`name`: message".
FNGFX_EXPORT Status guard(const char* name, Callback<> body);

} // namespace fn::gfx::detail
