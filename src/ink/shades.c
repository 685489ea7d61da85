#include "ink/shades.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ink/histogram.h"

enum { SAME_COLOUR = 8, MOSTLY = 60 /* percent */, CLEAR_CASE = 12 };

/* A direction in RGB. */
struct axis {
    float rgb[3];
};

struct colour border_colour(const struct image *picture)
{
    struct colour colour;
    for (int c = 0; c < 3; c++)
        colour.rgb[c] = c && picture->channels < 3 ? colour.rgb[0] : border_median(picture, c);
    return colour;
}

/* Statistics need only some rows of a large picture; no line of text fits between them. */
static int row_step(const struct image *picture)
{
    return picture->height < 16 ? 1 : picture->height < 256 ? 2 : 4;
}

static struct axis normalised(struct axis a)
{
    float size = fabsf(a.rgb[0]) + fabsf(a.rgb[1]) + fabsf(a.rgb[2]);
    for (int c = 0; c < 3; c++)
        a.rgb[c] = size > 0 ? a.rgb[c] / size : 1.0F / 3;
    return a;
}

/* The direction in which near pixels differ most. Smooth gradients have little say in it, and it
 * shows text on a background that is just as bright. */
static struct axis edge_axis(const struct image *picture)
{
    int64_t rr = 0, gg = 0, bb = 0, rg = 0, rb = 0, gb = 0;
    for (int y = 0, step = row_step(picture); y < picture->height; y += step) {
        const uint8_t *p = image_row(picture, y), *q = p + 2 * picture->channels;
        for (int x = 2; x < picture->width; x++, p += picture->channels, q += picture->channels) {
            int r = p[0] - q[0], g = p[1] - q[1], b = p[2] - q[2];
            rr += r * r, gg += g * g, bb += b * b;
            rg += r * g, rb += r * b, gb += g * b;
        }
    }
    const float m[3][3] = {{rr, rg, rb}, {rg, gg, gb}, {rb, gb, bb}};
    struct axis a = {{0}};
    a.rgb[rr > gg && rr > bb ? 0 : gg >= bb ? 1 : 2] = 1;
    for (int round = 0; round < 8; round++) { /* power iteration */
        struct axis next;
        for (int c = 0; c < 3; c++)
            next.rgb[c] = m[c][0] * a.rgb[0] + m[c][1] * a.rgb[1] + m[c][2] * a.rgb[2];
        a = normalised(next);
    }
    return a;
}

static void project(const struct image *picture, struct axis axis, const struct image *grey)
{
    enum { ONE = 1 << 16 };
    int weights[3], offset = ONE / 2;
    for (int c = 0; c < 3; c++) {
        weights[c] = (int)(axis.rgb[c] * ONE);
        offset -= 255 * MIN(weights[c], 0);
    }
    const struct image from = *picture;
    for (int y = 0; y < from.height; y++) {
        uint8_t *out = image_row(grey, y);
        for (int x = 0; x < from.width; x++) {
            const struct colour p = colour_at(&from, x, y);
            out[x] =
                (p.rgb[0] * weights[0] + p.rgb[1] * weights[1] + p.rgb[2] * weights[2] + offset) >>
                16;
        }
    }
}

/* How much of the picture stands above the paper's shade, and is also fenced in by darker pixels
 * to its left, right, top and bottom. `flip` is 255 to ask the same of the negative. */
static double enclosed_light(const struct image *grey, int paper, uint8_t flip, uint8_t *scratch)
{
    const size_t width = grey->width, size = width * grey->height;
    uint8_t *fence = scratch, *above = scratch + size; /* the darkest below; the darkest above */
    const uint8_t *pixels = grey->pixels;
    for (size_t i = size; i-- > 0;)
        fence[i] = MIN(pixels[i] ^ flip, i + width < size ? fence[i + width] : 255);
    memset(above, 255, width);
    paper ^= flip;
    double total = 0;
    for (; fence < above; fence += width, pixels += width) {
        int darkest = 255;
        for (size_t x = width; x-- > 0;) {
            darkest = MIN(darkest, pixels[x] ^ flip);
            fence[x] = MAX(fence[x], darkest);
        }
        int64_t sum = 0;
        darkest = 255;
        for (size_t x = 0; x < width; x++) {
            int v = pixels[x] ^ flip;
            darkest = MIN(darkest, v);
            above[x] = MIN(above[x], v);
            int rise = v - MAX(MAX(fence[x], above[x]), darkest);
            sum += rise * rise * MAX(v - paper, 0);
        }
        total += (double)sum;
    }
    return total;
}

/* The shade of the paper: that of most pixels, or else of the border. In a tight crop, letters take
 * up much of the border, and its middle range says more than its median. */
static int paper_shade(const struct image *grey, const struct histogram *all)
{
    int median = histogram_percentile(all, 50);
    size_t near =
        histogram_count(all, MAX(median - SAME_COLOUR, 0), MIN(median + SAME_COLOUR, 255));
    if (100 * near > MOSTLY * histogram_count(all, 0, 255))
        return median;
    struct histogram edge = {0};
    histogram_add_border(&edge, grey, 0);
    return (histogram_percentile(&edge, 30) + histogram_percentile(&edge, 70)) / 2;
}

static int find_if_light(const struct image *grey, struct polarity *polarity, bool *light,
                         struct error *e)
{
    struct histogram all = {0};
    histogram_add_image(&all, grey);
    int paper = paper_shade(grey, &all);
    double for_light = histogram_peak(&all, 0) - paper;
    double for_dark = paper - histogram_percentile(&all, 0);
    *light = for_light > for_dark;
    if (CLEAR_CASE * MIN(for_light, for_dark) <= MAX(for_light, for_dark))
        return 0;

    uint8_t *scratch = malloc((size_t)grey->width * (grey->height + 1));
    if (!scratch)
        return fail_no_memory(e);
    for_light += enclosed_light(grey, paper, 0, scratch);
    for_dark += enclosed_light(grey, paper, 255, scratch);
    free(scratch);
    bool doubtful = CLEAR_CASE * MIN(for_light, for_dark) > MAX(for_light, for_dark);
    polarity->doubtful |= doubtful;
    *light = (for_light > for_dark) != (doubtful && polarity->reversed);
    return 0;
}

static bool is_mostly(const struct image *picture, struct colour colour)
{
    size_t same = 0, count = 0;
    for (int y = 0, step = row_step(picture); y < picture->height; y += step)
        for (int x = 0; x < picture->width; x += step, count++)
            same += colour_distance(colour_at(picture, x, y), colour) <= SAME_COLOUR;
    return 100 * same > MOSTLY * count;
}

/* On plain paper, text of any colour shows by its distance from the paper. Each channel counts only
 * in the text's direction, which leaves shadows out. */
static void shade_by_distance(const struct image *picture, struct colour paper,
                              struct axis to_paper, const struct image *grey)
{
    const struct image from = *picture;
    int squares[3][256];
    for (int c = 0; c < 3; c++) {
        for (int v = 0; v < 256; v++) {
            int away = to_paper.rgb[c] > 0 ? paper.rgb[c] - v : v - paper.rgb[c];
            squares[c][v] = away > 0 ? away * away : 0;
        }
    }
    for (int y = 0; y < from.height; y++) {
        uint8_t *out = image_row(grey, y);
        for (int x = 0; x < from.width; x++) {
            const struct colour p = colour_at(&from, x, y);
            unsigned sum = squares[0][p.rgb[0]] + squares[1][p.rgb[1]] + squares[2][p.rgb[2]];
            out[x] = 255 - (int)sqrtf((float)sum * (1.0F / 3));
        }
    }
}

/* Sums over the colours of one class of pixels. */
struct cloud {
    int64_t count, sums[3], products[3][3];
};

static inline void add_to_cloud(struct cloud *cloud, struct colour p)
{
    const int r = p.rgb[0], g = p.rgb[1], b = p.rgb[2];
    cloud->count++;
    for (int c = 0; c < 3; c++)
        cloud->sums[c] += p.rgb[c];
    cloud->products[0][0] += r * r;
    cloud->products[0][1] += r * g;
    cloud->products[0][2] += r * b;
    cloud->products[1][1] += g * g;
    cloud->products[1][2] += g * b;
    cloud->products[2][2] += b * b;
}

static double mean(const struct cloud *cloud, int c)
{
    return (double)cloud->sums[c] / (double)cloud->count;
}

static double covariance(const struct cloud *cloud, int c, int d)
{
    return (double)cloud->products[MIN(c, d)][MAX(c, d)] / (double)cloud->count -
           mean(cloud, c) * mean(cloud, d);
}

/* Fisher's discriminant: from ink to paper, but turned away from the colours in which they vary.
 * The ridge keeps it from turning so far that noise takes over. */
static struct axis discriminant(const struct cloud *ink, const struct cloud *paper)
{
    double apart[3], scatter[3][3], ridge = 1;
    for (int c = 0; c < 3; c++) {
        apart[c] = mean(paper, c) - mean(ink, c);
        ridge += 0.03 * apart[c] * apart[c];
        for (int d = 0; d < 3; d++)
            scatter[c][d] = covariance(paper, c, d) + covariance(ink, c, d);
    }
    struct axis a = {{0}};
    for (int round = 0; round < 90; round++) { /* Gauss-Seidel */
        int c = round % 3, d = (c + 1) % 3, f = (c + 2) % 3;
        a.rgb[c] = (float)((apart[c] - scatter[c][d] * a.rgb[d] - scatter[c][f] * a.rgb[f]) /
                           (scatter[c][c] + ridge));
    }
    return normalised(a);
}

/* On artwork, the first shading says which pixels are ink, and their colours give a better one. */
static void shade_again(const struct image *picture, const struct image *grey)
{
    struct histogram h = {0};
    histogram_add_image(&h, grey);
    const int split = histogram_split(&h, 0), core = histogram_percentile_in(&h, 0, split, 40);
    struct cloud ink = {0}, paper = {0};
    for (int y = 0, step = row_step(picture); y < picture->height; y += step) {
        const uint8_t *row = image_row(grey, y);
        for (int x = 0; x < picture->width; x++) {
            if (row[x] > split)
                add_to_cloud(&paper, colour_at(picture, x, y));
            else if (row[x] <= core)
                add_to_cloud(&ink, colour_at(picture, x, y));
        }
    }
    if (ink.count && paper.count)
        project(picture, discriminant(&ink, &paper), grey);
}

int shade_text_dark(const struct image *picture, struct colour paper, struct polarity *polarity,
                    const struct image *grey, struct error *e)
{
    bool coloured = picture->channels >= 3, light;
    struct axis axis = coloured ? edge_axis(picture) : (struct axis){{1}};
    if (picture->channels == 1)
        image_copy(grey, picture);
    else
        project(picture, axis, grey);
    if (find_if_light(grey, polarity, &light, e) < 0)
        return -1;
    for (int c = 0; c < 3 && light; c++)
        axis.rgb[c] = -axis.rgb[c];
    if (coloured && is_mostly(picture, paper)) {
        shade_by_distance(picture, paper, axis, grey);
        return 0;
    }
    if (light)
        image_invert(grey);
    if (coloured)
        shade_again(picture, grey);
    return 0;
}
