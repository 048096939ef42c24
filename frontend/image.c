#include "frontend/image.h"

#include "support/files.h"
#include "support/integers.h"

#include <ctype.h>
#include <endian.h>
#include <stb/stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

/* docs/files.md states these. */
enum { MOST_FILE_BYTES = INT32_MAX, MOST_PIXELS = 1 << 28, LONGEST_SIDE = 1 << 24 };

struct reader {
    struct arena *arena;
    struct diag *diag;
    struct location where;
    const char *bytes;
    size_t size;
};

static bool set_size(const struct reader *reader, int64_t width, int64_t height, struct image *image)
{
    if (width < 1 || height < 1 || width > LONGEST_SIDE || height > LONGEST_SIDE || width * height > MOST_PIXELS)
        return DIAG_FAIL(reader->diag, reader->where, "the image is %lldx%lld, but must have from 1 to %d pixels",
                         (long long)width, (long long)height, MOST_PIXELS);
    image->format.width = (int)width;
    image->format.height = (int)height;
    return true;
}

static void *new_samples(const struct reader *reader, struct image *image)
{
    void *samples = arena_alloc(reader->arena, image_sample_count(&image->format), (size_t)image->format.sample_bytes);

    image->samples = samples;
    return samples;
}

static int grey_or_rgb(int channels)
{
    return channels < 3 ? 1 : 3;
}

/* stb_image notices neither a map that is cut short nor its highest level, and its releases disagree on byte order. */
static bool read_portable_map(const struct reader *reader, struct image *image)
{
    const char *at = reader->bytes + strlen("P6");
    long fields[3]; /* width, height, highest level */

    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        char *end;

        while (isspace((unsigned char)*at) || *at == '#')
            at += *at == '#' ? strcspn(at, "\r\n") : 1;
        fields[i] = strtol(at, &end, 10);
        at = end;
    }
    if (!set_size(reader, fields[0], fields[1], image))
        return false;
    if (fields[2] < 1 || fields[2] > UINT16_MAX)
        return DIAG_FAIL(reader->diag, reader->where, "the image's highest level must be from 1 to 65535");
    image->format.channels = reader->bytes[1] == '6' ? 3 : 1;
    image->format.sample_bytes = fields[2] > UINT8_MAX ? 2 : 1;
    image->format.white = (int)fields[2];

    const size_t count = image_sample_count(&image->format), bytes = count * (size_t)image->format.sample_bytes;
    const size_t left = (size_t)(reader->bytes + reader->size - at);
    if (left <= bytes)
        return DIAG_FAIL(reader->diag, reader->where, "the file ends before the image does");
    uint16_t *samples =
        memcpy(new_samples(reader, image), at + (left == bytes + 2 && !strncmp(at, "\r\n", 2) ? 2 : 1), bytes);
    for (size_t i = 0; image->format.sample_bytes == 2 && i < count; i++)
        samples[i] = be16toh(samples[i]);
    return true;
}

static bool read_with_stb(const struct reader *reader, int channels, struct image *image)
{
    const stbi_uc *bytes = (const stbi_uc *)reader->bytes;
    const int size = (int)reader->size;
    const bool deep = stbi_is_16_bit_from_memory(bytes, size);
    int width, height, stored = 1;

    /* A top-down BMP has a negative height. */
    if (stbi_info_from_memory(bytes, size, &width, &height, &stored) && !set_size(reader, width, llabs(height), image))
        return false;
    channels = channels == GREY_OR_RGB ? grey_or_rgb(stored) : channels;
    void *decoded = deep ? (void *)stbi_load_16_from_memory(bytes, size, &width, &height, &stored, channels)
                         : stbi_load_from_memory(bytes, size, &width, &height, &stored, channels);
    if (!decoded) {
        diag_error(reader->diag, reader->where, "cannot decode the image: %s", stbi_failure_reason());
        diag_hint(reader->diag,
                  "tilec reads JPEG, PNG, TIFF and binary PPM or PGM, and raw float32 from a name ending in .f32");
        return false;
    }
    image->format = (struct rt_scene_format){width, height, channels, deep ? 2 : 1, deep ? UINT16_MAX : UINT8_MAX};
    memcpy(new_samples(reader, image), decoded, (size_t)image_row_bytes(image) * (size_t)height);
    stbi_image_free(decoded);
    return true;
}

static bool read_tiff_strips(TIFF *tiff, uint8_t *samples, const struct image *image)
{
    for (int row = 0; row < image->format.height; row++)
        if (TIFFReadScanline(tiff, samples + (size_t)row * (size_t)image_row_bytes(image), (uint32_t)row, 0) < 0)
            return false;
    return true;
}

static bool read_tiff_tiles(const struct reader *reader, TIFF *tiff, uint8_t *samples, const struct image *image)
{
    const int64_t pixel = (int64_t)image->format.channels * image->format.sample_bytes;
    uint32_t width = 0, height = 0;

    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_TILELENGTH, &height);
    if (width == 0 || height == 0 || (uint64_t)width * height > MOST_PIXELS)
        return false;
    uint8_t *tile = arena_alloc(reader->arena, (size_t)width * height, (size_t)pixel);
    for (int64_t top = 0; top < image->format.height; top += height) {
        for (int64_t left = 0; left < image->format.width; left += width) {
            if (TIFFReadTile(tiff, tile, (uint32_t)left, (uint32_t)top, 0, 0) < 0)
                return false;
            for (int64_t row = 0; row < min_i64(height, image->format.height - top); row++)
                memcpy(samples + (top + row) * image_row_bytes(image) + left * pixel, tile + row * width * pixel,
                       (size_t)(min_i64(width, image->format.width - left) * pixel));
        }
    }
    return true;
}

static int tiff_field(TIFF *tiff, uint32_t tag, uint16_t otherwise)
{
    TIFFGetFieldDefaulted(tiff, tag, &otherwise);
    return otherwise;
}

/* Plain samples are taken as they are. libtiff turns palettes, JPEG, planes and the like into 8-bit RGBA. */
static bool read_open_tiff(const struct reader *reader, TIFF *tiff, struct image *image)
{
    const int bits = tiff_field(tiff, TIFFTAG_BITSPERSAMPLE, 1),
              channels = tiff_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    const int colours = tiff_field(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    const bool plain = (bits == 8 || bits == 16) && channels <= MOST_IMAGE_CHANNELS &&
                       colours == (channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB) &&
                       (channels == 1 || tiff_field(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_CONTIG);
    uint32_t width = 0, height = 0;

    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    if (tiff_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT) != SAMPLEFORMAT_UINT || (bits > 8 && !plain)) {
        diag_error(reader->diag, reader->where,
                   "the TIFF's samples are not unsigned 8- or 16-bit grey or interleaved RGB");
        diag_hint(reader->diag, "scale it to such levels, as `gdal_translate -ot UInt16 -scale` does");
        return false;
    }
    if (!set_size(reader, width, height, image))
        return false;
    image->format.channels = plain ? channels : MOST_IMAGE_CHANNELS;
    image->format.sample_bytes = bits == 16 ? 2 : 1;
    image->format.white = bits == 16 ? UINT16_MAX : UINT8_MAX;

    void *samples = new_samples(reader, image);
    const bool read =
        !plain ? TIFFReadRGBAImageOriented(tiff, width, height, samples, tiff_field(tiff, TIFFTAG_ORIENTATION, 1), 1)
        : TIFFIsTiled(tiff) ? read_tiff_tiles(reader, tiff, samples, image)
                            : read_tiff_strips(tiff, samples, image);
    return read ||
           DIAG_FAIL(reader->diag, reader->where, "the TIFF is damaged or cut short, or its compression is unknown");
}

static bool read_tiff(const struct reader *reader, struct image *image)
{
    TIFFSetWarningHandler(NULL);
    TIFFSetErrorHandler(NULL);
    TIFF *tiff = TIFFOpen(reader->where.source->path, "r");
    if (!tiff)
        return DIAG_FAIL(reader->diag, reader->where, "the TIFF is damaged or cut short");
    const bool read = read_open_tiff(reader, tiff, image);
    TIFFClose(tiff);
    return read;
}

/* By stb_image's rules, so that the kind of file makes no difference. */
static int converted_sample(const struct image *image, size_t pixel, int channel, int channels)
{
    const int stored = image->format.channels;
    const size_t at = pixel * (size_t)stored;

    if (channel == grey_or_rgb(channels))
        return stored % 2 == 0 ? image_sample(image, at + (size_t)stored - 1) : image->format.white;
    if (stored < 3 || channels >= 3)
        return image_sample(image, at + (size_t)(stored < 3 ? 0 : channel));
    return (77 * image_sample(image, at) + 150 * image_sample(image, at + 1) + 29 * image_sample(image, at + 2)) >> 8;
}

static void convert_channels(const struct reader *reader, int channels, struct image *image)
{
    const struct image stored = *image;

    image->format.channels = channels;
    void *samples = new_samples(reader, image);
    for (size_t i = 0, count = image_sample_count(&image->format); i < count; i++) {
        const int level = converted_sample(&stored, i / (size_t)channels, (int)(i % (size_t)channels), channels);

        if (image->format.sample_bytes == 1)
            ((uint8_t *)samples)[i] = (uint8_t)level;
        else
            ((uint16_t *)samples)[i] = (uint16_t)level;
    }
}

bool image_read(struct arena *arena, struct diag *diag, const char *path, int channels, struct image *image)
{
    struct arena file = {0};
    struct reader reader = {arena, diag, {.source = &(struct source){.path = path}}};

    reader.bytes = file_read(&file, diag, path, MOST_FILE_BYTES, &reader.size);
    const bool is_tiff = reader.bytes && (!strncmp(reader.bytes, "II", 2) || !strncmp(reader.bytes, "MM", 2));
    const bool is_map = reader.bytes && (!strncmp(reader.bytes, "P5", 2) || !strncmp(reader.bytes, "P6", 2));
    const bool read = reader.bytes && (is_tiff  ? read_tiff(&reader, image)
                                       : is_map ? read_portable_map(&reader, image)
                                                : read_with_stb(&reader, channels, image));

    arena_free(&file);
    if (!read)
        return false;
    channels = channels == GREY_OR_RGB ? grey_or_rgb(image->format.channels) : channels;
    if (channels != image->format.channels)
        convert_channels(&reader, channels, image);
    return true;
}

static bool has_image_name(const char *path)
{
    static const char *const extensions[] = {".jpg", ".jpeg", ".png", ".ppm", ".pgm", ".pnm", ".tif", ".tiff", ".f32"};

    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (has_extension(path, extensions[i]))
            return true;
    return false;
}

const char **images_in_folder(struct arena *arena, struct diag *diag, const char *folder, int *count)
{
    size_t file_count;
    const char **paths = folder_list(arena, folder, "*", &file_count);

    *count = 0;
    for (size_t i = 0; i < file_count; i++)
        if (has_image_name(paths[i]))
            paths[(*count)++] = paths[i];
    if (*count == 0)
        diag_error(diag, NOWHERE, "%s holds no JPEG, PNG, TIFF, PNM or .f32 file", folder);
    return *count > 0 ? paths : NULL;
}
