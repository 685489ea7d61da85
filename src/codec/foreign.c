#include "codec/foreign.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/macros.h"

#define MAGIC(offset, bytes, name)             \
    {                                          \
        offset, sizeof(bytes) - 1, bytes, name \
    }
static const struct magic {
    size_t offset, length;
    const char *bytes, *name;
} magics[] = {
    MAGIC(0, "II*\0", "TIFF"),
    MAGIC(0, "MM\0*", "TIFF"),
    MAGIC(0, "II+\0", "BigTIFF"),
    MAGIC(0, "MM\0+", "BigTIFF"),
    MAGIC(0, "%PDF-", "PDF"),
    MAGIC(0, "%!PS", "PostScript (EPS)"),
    MAGIC(0, "\xc5\xd0\xd3\xc6", "PostScript (EPS)"),
    MAGIC(0, "\xff\x0a", "JPEG XL"),
    MAGIC(4, "JXL \r\n\x87\n", "JPEG XL"),
    MAGIC(4, "jP  \r\n\x87\n", "JPEG 2000"),
    MAGIC(0, "\xff\x4f\xff\x51", "JPEG 2000"),
    MAGIC(0, "\xff\xd8\xff\xf7", "JPEG-LS"),
    MAGIC(0, "II\xbc", "JPEG XR"),
    MAGIC(0, "8BPS", "Photoshop's PSD"),
    MAGIC(0, "gimp xcf", "GIMP's XCF"),
    MAGIC(0, "BA(\0\0\0", "OS/2's bitmap array"),
    MAGIC(0, "icns", "ICNS"),
    MAGIC(0, "qoif", "QOI"),
    MAGIC(0, "DDS |", "DDS"),
    MAGIC(0, "\xabKTX ", "KTX"),
    MAGIC(0, "\x76\x2f\x31\x01", "OpenEXR"),
    MAGIC(0, "#?RADIANCE", "Radiance HDR"),
    MAGIC(0, "#?RGBE", "Radiance HDR"),
    MAGIC(0, "\x0a\x05\x01", "PCX"),
    MAGIC(0, "\x01\xda\x00\x01", "SGI"),
    MAGIC(0, "\x01\xda\x01\x01", "SGI"),
    MAGIC(0, "\x59\xa6\x6a\x95", "Sun raster"),
    MAGIC(0, "/* XPM */", "XPM"),
    MAGIC(4, "\0\0\0\x07\0\0\0\x02", "XWD"),
    MAGIC(0, "farbfeld", "farbfeld"),
    MAGIC(0, "AT&TFORM", "DjVu"),
    MAGIC(0, "\x8aMNG", "MNG"),
    MAGIC(0, "\xd7\xcd\xc6\x9a", "WMF"),
    MAGIC(40, " EMF", "EMF"),
    MAGIC(128, "DICM", "DICOM"),
    MAGIC(0, "\x93NUMPY", "NumPy's NPY"),
    MAGIC(0, "\x1a\x45\xdf\xa3", "Matroska or WebM video"),
    MAGIC(8, "AVI LIST", "AVI video"),
    MAGIC(0, "PK\x03\x04", "ZIP"),
    MAGIC(0, "\x1f\x8b\x08", "gzip"),
};

/* Whether the word is among the first `within` bytes. */
static bool mentions(const uint8_t *bytes, size_t size, size_t within, const char *word)
{
    return memmem(bytes, MIN(size, within), word, strlen(word)) != NULL;
}

/* These formats share one container, and list their brands at its start. */
static const char *media_format(const uint8_t *bytes, size_t size)
{
    enum { BRANDS = 48 };
    if (mentions(bytes, size, BRANDS, "avif") || mentions(bytes, size, BRANDS, "avis"))
        return "AVIF";
    if (mentions(bytes, size, BRANDS, "hei") || mentions(bytes, size, BRANDS, "mif1") ||
        mentions(bytes, size, BRANDS, "msf1"))
        return "HEIC (HEIF)";
    return "MP4 or QuickTime video";
}

static const char *netpbm_format(uint8_t kind)
{
    static const char *const names[] = {"PNM (PBM)", "PNM (PGM)", "PNM (PPM)"};
    if (kind >= '1' && kind <= '6')
        return names[(kind - '1') % 3];
    if (kind == 'F' || kind == 'f')
        return "PFM";
    return kind == '7' ? "PNM (PAM)" : NULL;
}

/* TGA has no magic number in front, only fields that take few values. */
static bool is_tga(const uint8_t *bytes, size_t size)
{
    if (size < 18)
        return false;
    int kind = bytes[2] & ~8, depth = bytes[16];
    return kind >= 1 && kind <= 3 && bytes[1] == (kind == 1) && (bytes[12] || bytes[13]) &&
           (bytes[14] || bytes[15]) && depth % 8 == 0 && depth >= 8 && depth <= 32 &&
           bytes[17] < 64;
}

/* A count of icons, then the first one's size, colours and a zero. */
static bool is_icon(const uint8_t *bytes, size_t size)
{
    return size >= 6 && !bytes[0] && !bytes[1] && (bytes[2] == 1 || bytes[2] == 2) && !bytes[3] &&
           bytes[4] && !bytes[5];
}

const char *foreign_format(const uint8_t *bytes, size_t size)
{
    if (size < 3)
        return NULL;
    for (const struct magic *m = magics; m < magics + COUNT_OF(magics); m++)
        if (size >= m->offset + m->length && memcmp(bytes + m->offset, m->bytes, m->length) == 0)
            return m->name;
    if (mentions(bytes, size, 8, "ftyp"))
        return media_format(bytes, size);
    if (bytes[0] == 'P' && isspace(bytes[2]))
        return netpbm_format(bytes[1]);
    if (is_icon(bytes, size))
        return bytes[2] == 1 ? "ICO" : "CUR";
    if (mentions(bytes, size, 16, "<") && mentions(bytes, size, 4 * KIB, "<svg") &&
        !mentions(bytes, size, 4 * KIB, "<html"))
        return "SVG";
    if (mentions(bytes, size, 8, "#define ") && mentions(bytes, size, 128, "_width "))
        return "XBM";
    return is_tga(bytes, size) ? "TGA" : NULL;
}
