#include "ocr/request.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const struct ocr_options ocr_default_options = {.threshold = 128, .layout = OCR_LAYOUT_UNSET};

#define AS_DEFAULT(base, field, value, ...) .field = (value),
const struct ocr_limits ocr_default_limits = {OCR_LIMITS(AS_DEFAULT, 0)};

/* Exactly `count` whole numbers, also as Python prints a tuple or a list. */
static bool parse_integers(const char *text, const char *separators, int count, long min, long max,
                           int *out)
{
    text += strspn(text, " ");
    const char *closing = *text == '(' ? ")" : *text == '[' ? "]" : "";
    text += strlen(closing);
    for (int i = 0; i < count; i++) {
        if (i > 0 && (!*text || !strchr(separators, *text++)))
            return false;
        char *end;
        long number = strtol(text, &end, 10);
        if (end == text || number < min || number > max)
            return false;
        if (*end == '.') /* 12.0 */
            end += 1 + strspn(end + 1, "0");
        out[i] = (int)number;
        text = end + strspn(end, " ");
    }
    return strcmp(text, closing) == 0;
}

static json_t *integers_schema(int count, int min, int max)
{
    return json_pack("{sss{sssisi}sisi}", "type", "array", "items", "type", "integer", "minimum",
                     min, "maximum", max, "minItems", count, "maxItems", count);
}

static json_t *string_schema(const char *pattern)
{
    return json_pack("{ssss}", "type", "string", "pattern", pattern);
}

static int parse_area(const struct option_spec *spec, const char *text, void *field,
                      struct pool *pool, struct error *e)
{
    (void)spec, (void)pool;
    struct ocr_area *area = field;
    int n[4];
    if (!*text || strcasecmp(text, "whole") == 0) {
        *area = (struct ocr_area){0};
        return 0;
    }
    if (!parse_integers(text, ",", 4, -IMAGE_MAX_SIDE, IMAGE_MAX_SIDE, n))
        return fail(e, ERR_BAD_OPTION, "'%.60s' is not x1,y1,x2,y2: four whole numbers of pixels",
                    text);
    if (n[2] <= n[0] || n[3] <= n[1])
        return fail(e, ERR_BAD_OPTION,
                    "%d,%d,%d,%d is empty; give left,top,right,bottom, not a width and height",
                    n[0], n[1], n[2], n[3]);
    *area = (struct ocr_area){true, n[0], n[1], n[2], n[3]};
    return 0;
}

static json_t *area_schema(const struct option_spec *spec)
{
    (void)spec;
    return json_pack("{s[oo]}", "anyOf", string_schema("^(whole|-?[0-9]{1,7}(,-?[0-9]{1,7}){3})$"),
                     integers_schema(4, -IMAGE_MAX_SIDE, IMAGE_MAX_SIDE));
}

static const struct option_type area_type = {
    .parse = parse_area, .schema = area_schema, .takes = TAKES_NUMBERS};

static bool parse_hex_colour(const char *text, int rgb[3])
{
    if (text[0] != '#' || strspn(text + 1, "0123456789abcdefABCDEF") != 6 || text[7])
        return false;
    long value = strtol(text + 1, NULL, 16);
    for (int i = 0; i < 3; i++)
        rgb[i] = (int)(value >> (16 - 8 * i) & 0xff);
    return true;
}

static int parse_letter(const struct option_spec *spec, const char *text, void *field,
                        struct pool *pool, struct error *e)
{
    static const char *const words[] = {
        [OCR_LETTER_AUTO] = "auto", [OCR_LETTER_NONE] = "none", [OCR_LETTER_WHITISH] = "whitish"};
    (void)spec, (void)pool;
    struct ocr_letter_option *letter = field;
    for (size_t kind = 0; kind < COUNT_OF(words); kind++) {
        if (strcasecmp(text, words[kind]) == 0) {
            *letter = (struct ocr_letter_option){.given = true, .kind = (enum ocr_letter)kind};
            return 0;
        }
    }
    int rgb[3];
    if (!parse_hex_colour(text, rgb) && !parse_integers(text, ",", 3, 0, 255, rgb))
        return fail(e, ERR_BAD_OPTION,
                    "'%.40s' is not auto, none, whitish, R,G,B (each 0 to 255) or #RRGGBB%s", text,
                    *text ? "" : "; in a URL, write # as %23");
    *letter = (struct ocr_letter_option){true, OCR_LETTER_COLOUR, {rgb[0], rgb[1], rgb[2]}};
    return 0;
}

static json_t *letter_schema(const struct option_spec *spec)
{
    (void)spec;
    return json_pack(
        "{s[oo]}", "anyOf",
        string_schema("^(auto|none|whitish|#[0-9A-Fa-f]{6}|[0-9]{1,3}(,[0-9]{1,3}){2})$"),
        integers_schema(3, 0, 255));
}

static const struct option_type letter_type = {
    .parse = parse_letter, .schema = letter_schema, .takes = TAKES_NUMBERS};

static int parse_pixels(const struct option_spec *spec, const char *text, void *field,
                        struct pool *pool, struct error *e)
{
    (void)spec, (void)pool;
    int n[3] = {0};
    if (*text && strcasecmp(text, "none") != 0 &&
        (!parse_integers(text, "xX", 3, 1, IMAGE_MAX_SIDE, n) || n[2] == 2 || n[2] > 4))
        return fail(e, ERR_BAD_OPTION,
                    "'%.40s' is not WIDTHxHEIGHTxCHANNELS, with 1, 3 or 4 channels", text);
    *(struct ocr_pixels *)field = (struct ocr_pixels){n[0], n[1], n[2]};
    return 0;
}

static json_t *pixels_schema(const struct option_spec *spec)
{
    (void)spec;
    return string_schema("^(none|[1-9][0-9]{0,6}x[1-9][0-9]{0,6}x[134])$");
}

static const struct option_type pixels_type = {.parse = parse_pixels, .schema = pixels_schema};

static int parse_score(const struct option_spec *spec, const char *text, void *field,
                       struct pool *pool, struct error *e)
{
    (void)spec, (void)pool;
    char *end;
    double score = strtod(text, &end);
    if (end == text || end[strspn(end, " ")] || !(score >= 0 && score <= 1))
        return fail(e, ERR_BAD_OPTION, "'%.40s' is not a number from 0 to 1, such as 0.8", text);
    *(double *)field = score;
    return 0;
}

static json_t *score_schema(const struct option_spec *spec)
{
    (void)spec;
    return json_pack("{sssisi}", "type", "number", "minimum", 0, "maximum", 1);
}

static const struct option_type score_type = {
    .parse = parse_score, .schema = score_schema, .takes = TAKES_NUMBER};

#define FIELD(name) OPTION_FIELD(struct ocr_options, name)

const struct option_spec ocr_option_table[] = {
    {FIELD(model), .type = &option_text, .max = 255, .value_name = "NAME", .flag = 'm',
     .help = "The model to read with. If none is named it is the configured default, which "
             "is " OCR_DEFAULT_MODEL " unless changed."},
    {FIELD(detector), .type = &option_text, .max = 255, .value_name = "NAME",
     .help = "The model that finds the text. If none is named it is the one "
             "called " OCR_DEFAULT_DETECTOR "."},
    {FIELD(area), .type = &area_type, .value_name = "X1,Y1,X2,Y2",
     .help = "The part of the image to read: left, top, right and bottom, in pixels."},
    {FIELD(letter), .type = &letter_type, .value_name = "COLOUR",
     .help = "How text is told from background: auto (the default), none (plain grey; the default "
             "in compat), whitish, or the colour of the letters as R,G,B or #RRGGBB."},
    {FIELD(threshold), .type = &option_int, .min = 1, .max = 1020, .preset = "128",
     .help = "The distance from the letter colour that becomes pure background."},
    {FIELD(luma), .type = &option_bool, .preset = "false",
     .help = "Measures the distance from the letter colour in brightness alone."},
    {FIELD(layout), .type = &option_word, .words = OPTION_WORDS("auto", "line", "screen", "table"),
     .help = "auto (the default) gives a result for each row of text; screen (the default with "
             "find) gives one for each label, button or cell; line (the default in compat) reads "
             "one line, as framed; table reads as screen does, and adds the cells of one table."},
    {FIELD(find), .type = &option_texts, .max = 1e6,
     .help = "Texts to locate. The reply lists the places where they stand."},
    {FIELD(min_score), .type = &score_type, .preset = "0", .value_name = "SCORE",
     .help = "Leaves out the results that score less."},
    {FIELD(alphabet), .type = &option_text, .max = 1 << 20, .value_name = "CHARS",
     .help = "The characters that the answer may use."},
    {FIELD(pattern), .type = &option_text, .value_name = "REGEX",
     .help = "A regular expression that each whole line must match. With layout=screen, only the "
             "runs that fit it are kept."},
    {FIELD(choices), .type = &option_texts, .max = 1e6,
     .help = "The possible answers. The reply says whether one of them matched."},
    {FIELD(compat), .type = &option_bool, .preset = "false",
     .help = "Reads exactly as ALAS's own recogniser does."},
    {FIELD(pixels), .type = &pixels_type, .value_name = "WxHxC",
     .help = "The image is raw rows of 8-bit grey, RGB or RGBA: C is 1, 3 or 4."},
    {FIELD(format), .type = &option_word, .words = OPTION_WORDS(OCR_FORMAT_NAMES), .preset = "json",
     .help = "The whole reply as JSON; only the text; the text with its indentation, blank lines "
             "and columns (layout); or Tesseract's TSV or hOCR."},
    {FIELD(preview), .type = &option_bool, .preset = "false",
     .help = "Adds each line as the network saw it, as a PNG data URL."},
    {0},
};
