/* The input is lines: the first is a pattern, and all are choices and texts to find. Its bytes also
 * make the frames that they are laid on. */
#include "text/choices.h"
#include "text/decoder.h"
#include "text/find.h"
#include "text/sighting.h"
#include "text/twins.h"
#include "unit/scripted.h"

enum { FRAMES = 12, LINES = 8 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void make_frames(struct scripted *s, const uint8_t *data, size_t size)
{
    s->frames.count = (int)MIN(size, FRAMES);
    for (int t = 0; t < s->frames.count; t++) {
        float *frame = frames_at(&s->frames, t);
        memset(frame, 0, s->frames.classes * sizeof *frame);
        frame[data[size - 1 - t] % s->frames.classes] += 0.9F;
        frame[data[t] % s->frames.classes] += 0.1F;
    }
}

/* The line stands twice in one block, so that a text may span the two. */
static void find(struct scripted *s, struct text_list texts, const struct lattice *lattice,
                 struct ctc_char *read, int count)
{
    struct ocr_char chars[FRAMES];
    for (int i = 0; i < count; i++)
        chars[i] = (struct ocr_char){decoded_text(&s->labels, &read[i]),
                                     read[i].score,
                                     {read[i].first, 0, read[i].last + 1, 1}};
    struct ocr_line line = {.box = {0, 0, FRAMES, 1}, .chars = chars, .char_count = count};
    struct ocr_line lines[] = {line, line};
    lines[1].row = count % 2;
    const struct lettered runs[] = {{lattice, read, count}, {lattice, read, count}};
    struct ocr_result result = {.lines = lines, .line_count = count > 0 ? 2 : 0};
    struct error e;
    must(find_texts(&texts, &s->labels, runs, 0, &result, &e) == 0);
    for (const struct ocr_found *f = result.found; f < result.found + result.found_count; f++)
        must(*f->text && f->score >= 0 && f->score <= 1 && f->x1 >= 0 && f->x2 <= FRAMES);
    ocr_result_free(&result);
}

static void decode(struct scripted *s, struct text_list lines, struct pool *pool)
{
    struct constraints options = {.pattern = lines.items[0]};
    struct decoder decoder;
    struct decoded decoded;
    struct error e;
    if (decoder_init(&decoder, &s->model, &options, pool, &e) < 0)
        return;
    struct lattice *lattice = scripted_lattice(s, decoder.needs.wanted);
    must(decoder_run(&decoder, lattice, &decoded, &e) == 0);
    struct ctc_char *chars = decoded.chars;
    const int count = decoded.count;
    twins_settle(&s->labels, &(struct lettered){lattice, chars, count}, 1);
    char text[FRAMES * UTF8_MAX_BYTES + 1] = "", *end = text;
    for (int i = 0; i < count; i++) {
        must(chars[i].score >= 0 && chars[i].score <= 1);
        end = stpcpy(end, s->labels.text[chars[i].label]);
    }

    struct ocr_result result = {.text = text};
    if (symbols_check(&lines, "choices", &e) == 0) {
        must(choices_match(&lines, &s->labels, lattice, &result, &e) == 0);
        find(s, lines, lattice, chars, count);
    }
    ocr_result_free(&result);
    free(decoded.chars);
    free(lattice);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct scripted *s;
    s = s ? s : scripted_new("018IBab:/- カ力\u0412жΩ");
    make_frames(s, data, size);

    struct pool pool = {0};
    const char *items[LINES];
    struct text_list lines = {items, 0};
    char *rest = pool_strndup(&pool, (const char *)data, size);
    while (rest && lines.count < LINES)
        items[lines.count++] = strsep(&rest, "\n");
    if (lines.count > 0)
        decode(s, lines, &pool);
    pool_free(&pool);
    return 0;
}
