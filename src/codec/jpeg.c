/* JPEG, through libjpeg, which tells us when data is missing; stb_image would make it up. */
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

#include "codec/exif.h"
#include "codec/formats.h"

/* A scan of a few bytes can cost a pass over the whole picture. Encoders write about ten. */
enum { MAX_SCANS = 64 };

struct jpeg_reader {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    struct image_file *file;
    struct error *e;
};

static int explain(j_common_ptr jpeg, const struct image_file *f, struct error *e)
{
    char why[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, why);
    switch (jpeg->err->msg_code) {
    case JWRN_JPEG_EOF:
        return fail_cut_off(e, f);
    case JERR_OUT_OF_MEMORY:
        return fail_no_memory(e);
    case JERR_IMAGE_TOO_BIG:
        return fail(e, ERR_TOO_LARGE, "the JPEG file is over the limit of %ld pixels a side",
                    JPEG_MAX_DIMENSION);
    case JERR_BAD_PRECISION:
    case JERR_SOF_UNSUPPORTED:
        return fail(e, ERR_UNSUPPORTED_IMAGE,
                    "lossless and 12-bit JPEG are not supported; convert it to PNG or plain JPEG");
    default:
        return fail_damaged(e, f, why);
    }
}

static void on_error(j_common_ptr jpeg)
{
    struct jpeg_reader *r = jpeg->client_data;
    explain(jpeg, r->file, r->e);
    longjmp(r->escape, 1);
}

/* Most warnings mean made-up pixels. These few are quirks of real encoders, and harmless. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL)
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg)
{
    struct jpeg_reader *r = jpeg->client_data;
    if (r->jpeg.input_scan_number > MAX_SCANS) {
        error_format(r->e, ERR_TOO_LARGE,
                     "the JPEG file is over the limit of %d scans; save it again", MAX_SCANS);
        longjmp(r->escape, 1);
    }
}

/* Adobe's files, which are nearly all, hold 255 minus the ink. */
static void cmyk_to_rgb(struct image *image, bool inverted)
{
    const int flip = inverted ? 0 : 255;
    for (int y = 0; y < image->height; y++) {
        uint8_t *row = image_row(image, y);
        for (int x = 0; x < image->width; x++)
            for (int c = 0; c < 3; c++)
                row[3 * x + c] = ((row[4 * x + c] ^ flip) * (row[4 * x + 3] ^ flip) + 127) / 255;
    }
    image->channels = 3;
}

static int read_picture(struct jpeg_reader *r, struct image *out)
{
    struct jpeg_decompress_struct *jpeg = &r->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &r->progress;
    jpeg_mem_src(jpeg, r->file->bytes, r->file->size);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(jpeg, TRUE);
    if (image_check_size(jpeg->image_width, jpeg->image_height, r->file->max_pixels, r->e) < 0)
        return -1;
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return fail_damaged(r->e, r->file, "unknown colour space");
    for (jpeg_saved_marker_ptr m = jpeg->marker_list; m; m = m->next)
        if (r->file->orientation == EXIF_UPRIGHT)
            r->file->orientation = exif_orientation(m->data, m->data_length);

    jpeg_start_decompress(jpeg);
    if (image_new(out, (int)jpeg->output_width, (int)jpeg->output_height, jpeg->output_components,
                  r->e) < 0)
        return -1;
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = image_row(out, (int)jpeg->output_scanline);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    if (jpeg->out_color_space == JCS_CMYK)
        cmyk_to_rgb(out, jpeg->saw_Adobe_marker);
    jpeg_finish_decompress(jpeg);
    return 0;
}

static int read_or_escape(struct jpeg_reader *r, struct image *out)
{
    if (setjmp(r->escape))
        return -1;
    return read_picture(r, out);
}

int decode_jpeg(struct image_file *f, struct image *out, struct error *e)
{
    struct jpeg_reader r = {.file = f, .e = e, .progress.progress_monitor = on_progress};
    r.jpeg.err = jpeg_std_error(&r.errors);
    r.jpeg.client_data = &r;
    r.errors.error_exit = on_error;
    r.errors.emit_message = on_message;
    int status = read_or_escape(&r, out);
    jpeg_destroy_decompress(&r.jpeg);
    return status;
}
