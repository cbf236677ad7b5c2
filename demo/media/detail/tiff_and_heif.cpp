#include "media/detail/numbered_source.h"
#include "media/detail/pages.h"

#include <magick/api.h>
#include <tiffio.h>
#include <unistd.h>

#include <mutex>

namespace fn::media::detail {
namespace {

struct FreeMagick {
    void operator()(Image* images) const { DestroyImageList(images); }
    void operator()(ImageInfo* info) const { DestroyImageInfo(info); }
    void operator()(ExceptionInfo* failure) const { DestroyExceptionInfo(failure); }
    void operator()(std::FILE* file) const { std::fclose(file); }
};

/// A file in which one can seek: the one at `path`, or a copy of what comes through a pipe.
std::unique_ptr<std::FILE, FreeMagick> seekable_file(const std::string& path, AVIOContext& bytes) {
    std::unique_ptr<std::FILE, FreeMagick> file(bytes.seekable != 0 ? std::fopen(path.c_str(), "rbe") : std::tmpfile());
    if (!file) check(AVERROR(errno), path);
    if (bytes.seekable != 0) return file;
    read_rest(bytes, path, [&](std::string_view piece) {
        if (std::fwrite(piece.data(), piece.size(), 1, file.get()) != 1) check(AVERROR(errno), path);
    });
    std::rewind(file.get());
    return file;
}

/// The numbers of the pages that are neither thumbnails nor masks. GraphicsMagick does not tell these apart, and would
/// clip floats and wide integers in silence. A chain of pages that breaks off gives one more, which cannot be read.
std::vector<int> tiff_pages(std::FILE& file, const std::string& path) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                               TIFFOpenOptionsFree);
    const auto keep_quiet = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_quiet, nullptr);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_quiet, nullptr);
    const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFFdOpenExt(fileno(&file), "", "r", options.get()),
                                                      TIFFCleanup);
    if (!tiff) throw Error(path + ": the TIFF header is truncated or corrupt");

    std::vector<int> pages;
    for (int page = 0;; ++page) {
        std::uint32_t kind = 0, width = 0, height = 0;
        std::uint16_t bits = 0, numbers = 0, compression = 0;
        TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_SUBFILETYPE, &kind);
        TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_IMAGEWIDTH, &width);
        TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_IMAGELENGTH, &height);
        TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_BITSPERSAMPLE, &bits);
        TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_SAMPLEFORMAT, &numbers);
        TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_COMPRESSION, &compression);
        if ((kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
            refuse_oversize(width, height, path);
            if (bits > 16 || numbers == SAMPLEFORMAT_INT || numbers == SAMPLEFORMAT_IEEEFP)
                throw Error(path + ": samples that are floats, signed or of more than 16 bits are not read");
            if (TIFFIsCODECConfigured(compression) == 0)
                throw Error(path + ": TIFF compression " + std::to_string(compression) + " is not read");
            pages.push_back(page);
        }
        if (TIFFLastDirectory(tiff.get()) != 0) break;
        if (TIFFReadDirectory(tiff.get()) == 0) {
            pages.push_back(page + 1);
            break;
        }
    }
    if (pages.empty()) throw Error(path + ": its pages are only thumbnails, as in a camera's raw file");
    lseek(fileno(&file), 0, SEEK_SET);
    return pages;
}

/// Through GraphicsMagick, which is told the format and never the name: in names it finds pages, sizes and commands.
class MagickSource final : public NumberedSource {
public:
    MagickSource(const std::string& path, const char* format, AVIOContext& file, const FileDesc& desc)
        : m_format(format), m_keep_16_bits(desc.keep_16_bits), m_file(seekable_file(path, file)) {
        static std::once_flag started;
        std::call_once(started, [] { InitializeMagickEx(nullptr, MAGICK_OPT_NO_SIGNAL_HANDER, nullptr); });
        m_info.name = path;
        if (m_format == "TIFF") {
            m_pages = tiff_pages(*m_file, path);
        } else {
            const auto header = load(0, PingImage);
            refuse_oversize(static_cast<std::int64_t>(header->columns), static_cast<std::int64_t>(header->rows), path);
        }
        start(format, std::ssize(m_pages));
    }

private:
    std::unique_ptr<Image, FreeMagick> load(int page, Image* (*reader)(const ImageInfo*, ExceptionInfo*)) {
        std::rewind(m_file.get());
        const std::unique_ptr<ImageInfo, FreeMagick> info(CloneImageInfo(nullptr));
        std::snprintf(info->filename, sizeof info->filename, "%s:picture", m_format.c_str());
        info->file = m_file.get();
        info->subimage = page;
        info->subrange = 1;

        ExceptionInfo failure;
        GetExceptionInfo(&failure);
        const std::unique_ptr<ExceptionInfo, FreeMagick> failure_owner(&failure);
        std::unique_ptr<Image, FreeMagick> images(reader(info.get(), &failure));
        if (!images || failure.severity >= ErrorException)
            throw Error(m_info.name + ": the " + m_format + " picture cannot be read (" +
                        (failure.reason ? failure.reason : "truncated or corrupt") + ")");
        return images;
    }

    Frame picture(std::int64_t index) override {
        const auto page = load(m_pages[index], ReadImage);
        if (page->colorspace == CMYKColorspace) TransformColorspace(page.get(), RGBColorspace);
        if (!IsRGBColorspace(page->colorspace)) // GraphicsMagick gets the colours of Lab wrong
            throw Error(m_info.name + ": its colour space is not read: " + ColorspaceTypeToString(page->colorspace));

        const bool deep = page->depth > 8 && (page->storage_class == DirectClass || page->colors > 256);
        const auto stored = allocate_frame(static_cast<int>(page->columns), static_cast<int>(page->rows),
                                           deep ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGBA);
        for (int y = 0; y < stored->height; ++y)
            if (DispatchImage(page.get(), 0, y, page->columns, 1, "RGBA", deep ? ShortPixel : CharPixel,
                              stored->data[0] + std::ptrdiff_t{y} * stored->linesize[0],
                              &page->exception) == MagickFail)
                throw std::bad_alloc();

        const Orientation orientation = orientation_from_exif(page->orientation);
        Frame frame{.width = orientation.transpose ? stored->height : stored->width,
                    .height = orientation.transpose ? stored->width : stored->height,
                    .bits = deep && m_keep_16_bits ? 16 : 8};
        Converter().convert(*stored, orientation, frame);
        return frame;
    }

    std::string m_format;
    bool m_keep_16_bits;
    std::unique_ptr<std::FILE, FreeMagick> m_file;
    std::vector<int> m_pages{0};
};

} // namespace

std::unique_ptr<Source> open_tiff_or_heif(const std::string& path, std::string_view head, AVIOContext& file,
                                          const FileDesc& desc) {
    using namespace std::string_view_literals;
    // A camera's raw file is a TIFF whose first page is a thumbnail. FFmpeg finds the picture in it.
    if (av_match_ext(path.c_str(), "dng") != 0) return nullptr;
    struct Signature {
        std::size_t offset;
        std::string_view bytes;
        const char* format;
    };
    for (const auto& [offset, bytes, format] : {Signature{0, "II*\0"sv, "TIFF"},
                                                {0, "MM\0*"sv, "TIFF"},
                                                {0, "II+\0"sv, "TIFF"},
                                                {0, "MM\0+"sv, "TIFF"},
                                                {4, "ftypheic", "HEIC"},
                                                {4, "ftypheix", "HEIC"},
                                                {4, "ftypavif", "AVIF"}})
        if (head.substr(offset).starts_with(bytes)) return std::make_unique<MagickSource>(path, format, file, desc);
    return nullptr;
}

} // namespace fn::media::detail
