#include "render/tesseract.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"

/* Both formats nest a page, its blocks, their paragraphs, lines and words. A block of ours is a
 * block with one paragraph there, and a row is a line. */
enum tier { OF_PAGE, OF_BLOCK, OF_PARAGRAPH, OF_LINE, OF_WORD, TIERS };

struct outline {
    struct buffer *out;
    const char *file;
    size_t within[TIERS]; /* the number of each open part within its parent, from 1 */
    size_t total[TIERS];  /* and within the page */
    const struct ocr_line *line;
    const struct ocr_word *word;
    void (*open)(const struct outline *outline, enum tier tier, struct box box);
    void (*close)(const struct outline *outline, enum tier tier);
};

static void open_part(struct outline *o, enum tier tier, struct box box)
{
    o->within[tier]++;
    o->total[tier]++;
    for (int inner = (int)tier + 1; inner < TIERS; inner++)
        o->within[inner] = 0;
    o->open(o, tier, box);
}

/* Returns the end of the block or row that starts at `first`, and gives its box. */
static const struct ocr_line *end_of_part(const struct ocr_line *first, const struct ocr_line *end,
                                          enum tier tier, struct box *box)
{
    const struct ocr_line *line = first;
    *box = (struct box){0};
    for (; line < end && line->block == first->block; line++) {
        if (tier == OF_LINE && line->row != first->row)
            break;
        *box = box_union(*box, line->box);
        for (size_t i = 0; i < line->word_count; i++)
            *box = box_union(*box, line->words[i].box);
    }
    return line;
}

static void walk_block(struct outline *o, const struct ocr_line *end)
{
    struct box box;
    while (o->line < end) {
        const struct ocr_line *row_end = end_of_part(o->line, end, OF_LINE, &box);
        open_part(o, OF_LINE, box);
        for (; o->line < row_end; o->line++)
            for (o->word = o->line->words; o->word < o->line->words + o->line->word_count;
                 o->word++)
                open_part(o, OF_WORD, o->word->box);
        o->close(o, OF_LINE);
    }
}

static void walk_page(struct outline *o, const struct ocr_result *result, size_t number)
{
    const struct ocr_line *end = result->lines + result->line_count;
    struct box box = {0, 0, result->width, result->height};
    o->within[OF_PAGE] = o->total[OF_PAGE] = number - 1;
    open_part(o, OF_PAGE, box);
    for (o->line = result->lines; o->line < end;) {
        const struct ocr_line *block_end = end_of_part(o->line, end, OF_BLOCK, &box);
        open_part(o, OF_BLOCK, box);
        open_part(o, OF_PARAGRAPH, box);
        walk_block(o, block_end);
        o->close(o, OF_PARAGRAPH);
        o->close(o, OF_BLOCK);
    }
    o->close(o, OF_PAGE);
}

static const char *entity_of(uint32_t code)
{
    switch (code) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case '\'':
        return "&#39;";
    default:
        return NULL;
    }
}

/* What would end a field or a line, or has no place in XML, becomes U+FFFD. */
static void put_text(struct buffer *out, const char *text, size_t size, bool in_markup)
{
    for (const char *end = text + size; text < end;) {
        uint32_t code = 0;
        const size_t length = utf8_decode(text, end - text, &code);
        if (length == 0 || utf8_is_control(code) || (code | 1) == 0xFFFF)
            buffer_puts(out, "\uFFFD");
        else if (in_markup && entity_of(code))
            buffer_puts(out, entity_of(code));
        else
            buffer_append(out, text, length);
        text += MAX(length, 1);
    }
}

static double percent_of(const struct ocr_word *word)
{
    return 100.0 * fminf(fmaxf(word->score, 0), 1);
}

void tsv_opening(struct buffer *out)
{
    buffer_puts(out, "level\tpage_num\tblock_num\tpar_num\tline_num\tword_num\t"
                     "left\ttop\twidth\theight\tconf\ttext\n");
}

static void tsv_open(const struct outline *o, enum tier tier, struct box box)
{
    buffer_printf(o->out, "%s%d", tier == OF_PAGE ? "" : "\n", tier + 1);
    for (int i = 0; i < TIERS; i++)
        buffer_printf(o->out, "\t%zu", o->within[i]);
    buffer_printf(o->out, "\t%d\t%d\t%d\t%d\t", box.x1, box.y1, box_width(box), box_height(box));
    if (tier != OF_WORD) {
        buffer_puts(o->out, "-1\t");
        return;
    }
    /* Not %f, whose point follows the locale of a program that has the library. */
    const long hundredths = lround(100 * percent_of(o->word));
    buffer_printf(o->out, "%ld.%02ld0000\t", hundredths / 100, hundredths % 100);
    put_text(o->out, o->word->text, strlen(o->word->text), false);
}

static void tsv_close(const struct outline *o, enum tier tier)
{
    (void)o, (void)tier;
}

void tsv_page(struct buffer *out, const struct ocr_result *result, size_t number)
{
    walk_page(&(struct outline){out, .open = tsv_open, .close = tsv_close}, result, number);
}

void hocr_opening(struct buffer *out)
{
    buffer_puts(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                     "<!DOCTYPE html PUBLIC \"-//W3C//DTD XHTML 1.0 Transitional//EN\"\n"
                     "    \"http://www.w3.org/TR/xhtml1/DTD/xhtml1-transitional.dtd\">\n"
                     "<html xmlns=\"http://www.w3.org/1999/xhtml\">\n"
                     " <head>\n"
                     "  <title></title>\n"
                     "  <meta http-equiv=\"Content-Type\" content=\"text/html;charset=utf-8\"/>\n"
                     "  <meta name='ocr-system' content='cnocrd " PACKAGE_VERSION "'/>\n"
                     "  <meta name='ocr-capabilities' "
                     "content='ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_wconf'/>\n"
                     " </head>\n"
                     " <body>\n");
}

static const struct {
    const char *tag, *class, *id;
} elements[] = {
    [OF_PAGE] = {"div", "ocr_page", "page"},   [OF_BLOCK] = {"div", "ocr_carea", "block"},
    [OF_PARAGRAPH] = {"p", "ocr_par", "par"},  [OF_LINE] = {"span", "ocr_line", "line"},
    [OF_WORD] = {"span", "ocrx_word", "word"},
};

/* Readers part a title at each semicolon, and end a name at its first quote. */
static void put_image_name(struct buffer *out, const char *file)
{
    buffer_puts(out, "image \"");
    for (size_t length; *file; file += length) {
        length = strcspn(file, "\";");
        put_text(out, file, length, true);
        if (file[length])
            buffer_printf(out, "%%%02X", file[length++]);
    }
    buffer_puts(out, "\"; ");
}

static void hocr_open(const struct outline *o, enum tier tier, struct box box)
{
    buffer_printf(o->out, "%s%*s<%s class='%s' id='%s_%zu", tier == OF_PAGE ? "" : "\n",
                  (int)tier + 2, "", elements[tier].tag, elements[tier].class, elements[tier].id,
                  o->total[OF_PAGE]);
    if (tier != OF_PAGE)
        buffer_printf(o->out, "_%zu", o->total[tier]);
    buffer_puts(o->out, "' title='");
    if (tier == OF_PAGE)
        put_image_name(o->out, o->file ? o->file : "unknown");
    buffer_printf(o->out, "bbox %d %d %d %d", box.x1, box.y1, box.x2, box.y2);
    if (tier == OF_PAGE)
        buffer_printf(o->out, "; ppageno %zu", o->total[OF_PAGE] - 1);
    if (tier == OF_WORD)
        buffer_printf(o->out, "; x_wconf %d", (int)percent_of(o->word));
    buffer_puts(o->out, "'>");
    if (tier == OF_WORD) {
        put_text(o->out, o->word->text, strlen(o->word->text), true);
        buffer_puts(o->out, "</span>");
    }
}

static void hocr_close(const struct outline *o, enum tier tier)
{
    buffer_printf(o->out, "\n%*s</%s>", (int)tier + 2, "", elements[tier].tag);
}

void hocr_page(struct buffer *out, const struct ocr_result *result, size_t number, const char *file)
{
    walk_page(&(struct outline){out, file, .open = hocr_open, .close = hocr_close}, result, number);
}

void hocr_closing(struct buffer *out)
{
    buffer_puts(out, " </body>\n</html>\n");
}
