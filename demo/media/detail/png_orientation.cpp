#include "media/detail/png_orientation.h"

#include <libexif/exif-data.h>
#include <png.h>

#include <cstring>
#include <memory>
#include <string>

namespace fn::media::detail {
namespace {

int exif_orientation(const std::uint8_t* bytes, std::size_t count) {
    std::string block("Exif\0\0", 6); // as in a JPEG, which is the form that libexif takes
    block.append(reinterpret_cast<const char*>(bytes), count);
    const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
        exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()), block.size()), exif_data_unref);
    const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 0;
    return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

void take_png_bytes(png_structp png, png_bytep bytes, std::size_t count) {
    auto& rest = *static_cast<std::span<const std::uint8_t>*>(png_get_io_ptr(png));
    if (count > rest.size()) png_error(png, "cut short");
    std::memcpy(bytes, rest.data(), count);
    rest = rest.subspan(count);
}

/// Reads past the pixels, as the EXIF data may come after them. A fault only ends the search: it is the decoder's to
/// report.
void read_png_chunks(png_structp png, png_infop info) {
    if (setjmp(png_jmpbuf(png)) != 0) return;
    png_read_info(png, info);
    if (png_get_valid(png, info, PNG_INFO_eXIf) != 0) return;
    const std::size_t rows = std::size_t{png_get_image_height(png, info)} * png_set_interlace_handling(png);
    for (std::size_t row = 0; row < rows; ++row) png_read_row(png, nullptr, nullptr);
    png_read_end(png, info);
}

} // namespace

int png_orientation(std::span<const std::uint8_t> file) {
    // Most files have no such chunk, and need not be unpacked twice.
    if (memmem(file.data(), file.size(), "eXIf", 4) == nullptr) return 0;
    const auto on_error = [](png_structp png, png_const_charp) { png_longjmp(png, 1); };
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, [](auto, auto) {});
    png_infop info = png_create_info_struct(png);
    if (!info) throw std::bad_alloc();
    png_set_read_fn(png, &file, take_png_bytes);
    read_png_chunks(png, info);

    png_uint_32 count = 0;
    png_bytep exif = nullptr;
    const int tag = png_get_eXIf_1(png, info, &count, &exif) != 0 ? exif_orientation(exif, count) : 0;
    png_destroy_read_struct(&png, &info, nullptr);
    return tag;
}

} // namespace fn::media::detail
