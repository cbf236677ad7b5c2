// All that an algorithm needs from GL, with no GL header. A public call looks like this:
//
//     Status gpu_thing_run(GpuThing& thing, const ImageView& image) {
//         return call("gpu_thing_run", [&](Gpu& gpu) {
//             auto& state = gpu.state<ThingState>(thing);
//             const Picture picture = gpu.inspect(image);      // refuse first...
//             gpu.use(state.kernel);                           // ...then act
//             gpu.bind(0, state.result);
//             gpu.bind_picture(0, 0, picture);
//             gpu.dispatch(ceil_div(picture.size.x, 16), ceil_div(picture.size.y, 16));
//             gpu.publish();
//         });
//     }
//
// Every binding made through a Gpu is put back when the outermost call or StateScope ends.
#pragma once

#include "gfx/detail/error.h"
#include "gfx/detail/resource.h"
#include "gfx/detail/shader_source.h"
#include "gfx/gl_loader.h"

#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <optional>

namespace fn::gfx::detail {

/// An offset that is a multiple of this can be bound on every device.
inline constexpr std::size_t k_max_alignment = 256;

template <class T>
constexpr T ceil_div(T value, std::type_identity_t<T> divisor) {
    return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
    return ceil_div(value, multiple) * multiple;
}

/// The least share that takes no more turns over `count` than one of `most` does, so that the last turn hardly idles.
constexpr int even_share(int count, int most) {
    return ceil_div(count, ceil_div(count, most));
}

/// What a public object hides. Derive from it, and reach it with `Gpu::attach` and `Gpu::state`.
struct State {
    std::shared_ptr<Device> device;

    virtual ~State() = default;
};

/// For getters, which need no context. Null for an empty object.
template <class S>
S* peek(const GpuObject& object) {
    return static_cast<S*>(object.state.get());
}

/// A compiled program, borrowed from the context's cache for as long as the context lives.
struct Kernel {
    unsigned program = 0;
};

/// A file under shaders/, and the defines that specialise it.
struct KernelSource {
    std::string file;
    Defines defines;
};

/// An `ImageView` that has been checked and measured, as RGB in a `GL_TEXTURE_2D`. It starts at texel (0, 0) and may
/// end before the texture does, so read it through image.glsl.
struct Picture {
    enum class Depth { unorm8, unorm16, other };

    unsigned texture = 0;
    glm::ivec2 size{0};
    Depth depth = Depth::other; ///< Of the values that `image_fetch` gives: sRGB read as linear light is `other`.
    bool flipped = false;       ///< Its origin is at the bottom left.
    bool grey = false;          ///< It has one channel.
    bool encode_srgb = false;   ///< The sampler decodes it, and the fetch must encode it again.
    unsigned gl_format = 0;     ///< GL's internal format.
    int level = 0;              ///< The texture's base level.
    bool converted = false;     ///< `texture` holds a copy, which lasts until the outermost public call ends.

    /// The top level of an 8-bit or 16-bit picture, or 0.
    [[nodiscard]] int levels() const { return depth == Depth::unorm8 ? 255 : depth == Depth::unorm16 ? 65535 : 0; }
    /// The `info` that the functions of image.glsl take.
    [[nodiscard]] glm::ivec4 info() const;
};

/// All clamp to the edge.
enum class Filter { nearest, linear, trilinear };

class PassingBuffer;

class Gpu {
public:
    explicit Gpu(Device& device) : m_device(device) {}

    [[nodiscard]] const Limits& limits() const;
    /// For the core only: include device.h to use it.
    [[nodiscard]] Device& device() const { return m_device; }

    // Objects ----------------------------------------------------------------------------------------------------

    /// Gives `object` a new state that belongs to this context.
    template <class S>
    S& attach(GpuObject& object) {
        adopt(object, new S());
        return static_cast<S&>(*object.state);
    }

    /// Refuses an object that is empty or another context's.
    template <class S>
    S& state(const GpuObject& object) {
        return static_cast<S&>(checked_state(object));
    }

    // Buffers. Each of these waits, on the GPU, for our earlier dispatches. ---------------------------------------

    /// Holds `data`, or zeros. `usage` is GL's hint; 0 for memory that stays on the GPU.
    Buffer buffer(std::size_t bytes, const void* data = nullptr, unsigned usage = 0);
    /// Refuses a view from the host unless it lies inside a buffer that exists and is not mapped.
    BufferView inspect(const BufferView& view);
    void upload(const BufferView& to, const void* data);
    /// Lets the dispatches that `read` makes read up to 1 MiB of `data` where it lies on its way to the GPU. That saves
    /// the copy of an upload, 3 microseconds on NVIDIA, but each load crosses the bus.
    void lend(std::span<const std::byte> data, Callback<const BufferView&> read);
    void copy(const BufferView& from, const BufferView& to);
    void fill(const BufferView& to, std::uint32_t word = 0);
    /// Blocks. A frame uses a ReadbackRing instead.
    void download(const BufferView& from, void* out);

    // Textures ---------------------------------------------------------------------------------------------------

    Texture texture(glm::ivec2 size, PixelFormat format, int levels = 1);
    /// Refuses a view that cannot be read. One that image.glsl cannot read as it is, such as YUV, is converted, once in
    /// a public call. That runs a kernel, so inspect pictures before `use` and before binding textures.
    Picture inspect(const ImageView& view);
    /// Replaces level 0. The rows must lie inside `from.pixels`, with `from.row_bytes` given. They go through
    /// `passing` if it has room, and otherwise through the driver's own memory.
    void upload(const Texture& to, const ImagePlane& from, PassingBuffer* passing = nullptr);
    /// Blocks, and gives packed rows.
    void download(const Texture& from, int level, void* out);

    // Kernels ----------------------------------------------------------------------------------------------------

    /// Compiles `shaders/<file>`, or finds it in the cache. Ask when an object is created and keep the answer.
    /// Tests and the benchmark bring their own shaders as `more_files`.
    Kernel kernel(std::string_view file, const Defines& defines = {}, std::span<const ShaderFile> more_files = {});
    /// Fills the cache with many at once, which lets the driver use several cores.
    void compile_together(std::span<const KernelSource> kernels, std::span<const ShaderFile> more_files = {});

    void use(Kernel kernel);
    /// A storage block. Refuses a range that is misaligned or past the device's limit on one block.
    void bind(int index, const BufferView& view);
    /// A uniform block, at an offset that is a multiple of `k_max_alignment`.
    void bind_uniform_block(int index, const BufferView& view);
    /// With our own sampler, so that the texture's parameters and the host's sampler do not matter.
    void bind_texture(int unit, unsigned texture, Filter filter, TextureTarget target = TextureTarget::texture_2d);
    /// Binds the picture with a linear filter and sets the `ivec4` at `info_location`, for image.glsl.
    void bind_picture(int unit, int info_location, const Picture& picture);
    /// For `imageLoad` and `imageStore`.
    void bind_image(int unit, const Texture& texture, int level = 0);
    /// An rgba32f texture as `rgba32ui`, for bits that are not floats.
    void bind_image_words(int unit, const Texture& texture);
    /// The host's texture, for the dispatches that `write` makes. Refuses a format that GL cannot bind as an image.
    void with_image(int unit, const Picture& picture, Callback<> write);

    /// Uniforms of the kernel in use, by `layout(location = N)`. The kernel must use the uniform, or GL reports an
    /// error.
    void uniform(int location, int value);
    void uniform(int location, unsigned value);
    void uniform(int location, float value);
    void uniform(int location, glm::ivec2 value);
    void uniform(int location, glm::ivec4 value);
    void uniform(int location, glm::uvec4 value);
    void uniform(int location, glm::vec2 value);
    void uniform(int location, glm::vec4 value);
    /// An array of the kernel in use. It makes no GL call if the kernel holds these values already.
    void uniform(Kernel kernel, int location, std::span<const int> values);
    /// For a uniform with no explicit location. -1 if the kernel does not use it.
    [[nodiscard]] int uniform_location(Kernel kernel, const char* name) const;

    /// In groups. Does nothing for none, and refuses more than the device allows on an axis.
    void dispatch(std::int64_t x, std::int64_t y = 1, std::int64_t z = 1);
    /// Any number of groups, folded into x and y. The shader takes its index from `linear_group()` in group.glsl and
    /// checks its own bounds, as a few more groups may run.
    void dispatch_linear(std::int64_t groups);
    /// Between pieces of long work, so that a watchdog times each apart. It does not wait.
    void flush();
    /// With the three group counts that a kernel left at the start of `counts`. Needs `barrier_commands` first.
    void dispatch_indirect(const BufferView& counts);

    // Barriers. Each is skipped when nothing was dispatched since the last that covers it. ------------------------

    /// Between dependent dispatches that share buffers.
    void barrier();
    /// The same when they share textures too.
    void barrier_images();
    /// The same when one also gives the size of the next.
    void barrier_commands();
    /// Ends a public call that wrote something: the host may then use the result in any way, with no barrier of its
    /// own.
    void publish();

private:
    void adopt(GpuObject& object, State* state);
    State& checked_state(const GpuObject& object);

    Device& m_device;
};

/// Runs the body of a public call on the current context, inside a state scope. Failures are logged and returned.
Status call(const char* name, Callback<Gpu&> body);

/// A `*_create` call: `body(gpu, object)` fills the object, and a failure leaves it empty with its status.
template <class Object, class Body>
Object create(const char* name, const Body& body) {
    Object object;
    Status status = call(name, [&](Gpu& gpu) { body(gpu, object); });
    if (!status) object = Object();
    object.status = std::move(status);
    return object;
}

/// A call that gives a value: `body(gpu)` returns a T, or a `std::optional<T>` that is empty for `not_ready`.
template <class T, class Body>
Result<T> fetch(const char* name, const Body& body) {
    std::optional<T> value;
    Status status = call(name, [&](Gpu& gpu) { value = body(gpu); });
    if (!status) return {std::move(status)};
    if (!value) return {{StatusCode::not_ready, "not ready"}};
    return {{}, std::move(*value)};
}

/// Wraps a buffer for the public API.
Ssbo make_ssbo(Gpu& gpu, Buffer buffer);

} // namespace fn::gfx::detail
