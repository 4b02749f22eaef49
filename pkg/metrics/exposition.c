/* Prometheus' text format. */
#include "exposition.h"

#include <math.h>

void exposition_add_header(struct buffer *out, const struct family *family)
{
    static const char *const types[] = {
        [FAMILY_COUNTER] = "counter", [FAMILY_GAUGE] = "gauge", [FAMILY_HISTOGRAM] = "histogram"};
    buffer_format(out, "# HELP %s %s\n# TYPE %s %s\n", family->name, family->help, family->name,
                  types[family->type]);
}

/* Invalid UTF-8 is replaced, because Prometheus would drop the whole scrape for it. */
static void add_label_value(struct buffer *out, const char *text)
{
    const char *plain = text, *end = text + strlen(text);
    while (text < end) {
        uint32_t character = (unsigned char)*text;
        size_t size =
            character < 0x80 ? 1 : text_next_character(text, (size_t)(end - text), &character);
        if (size > 0 && character != '\n' && character != '"' && character != '\\') {
            text += size;
            continue;
        }
        buffer_append(out, plain, (size_t)(text - plain));
        char escape[] = {'\\', (char)(character == '\n' ? 'n' : character), '\0'};
        buffer_add(out, size == 0 ? TEXT_REPLACEMENT : escape);
        plain = ++text;
    }
    buffer_append(out, plain, (size_t)(end - plain));
}

void exposition_add_labels(struct buffer *out, const struct family *family,
                           const struct label_values *labels)
{
    for (uint32_t left = family->labels; left != 0; left &= left - 1) {
        int label = __builtin_ctz(left);
        buffer_add(out, metrics_label_names[label]);
        buffer_add(out, "=\"");
        add_label_value(out, labels->of[label] == NULL ? "" : labels->of[label]);
        buffer_add(out, (left & (left - 1)) == 0 ? "\"" : "\",");
    }
}

/* Most of a scrape is counts, and printf would double its cost. */
static void add_count(struct buffer *out, uint64_t count)
{
    char digits[20];
    size_t start = sizeof(digits);
    do {
        digits[--start] = (char)('0' + count % 10);
        count /= 10;
    } while (count > 0);
    buffer_append(out, digits + start, sizeof(digits) - start);
}

static void add_number(struct buffer *out, double value)
{
    if (isnan(value))
        buffer_add(out, "NaN");
    else if (isinf(value))
        buffer_add(out, value > 0 ? "+Inf" : "-Inf");
    else if (value >= 0 && value < 0x1p63 && value == (double)(uint64_t)value)
        add_count(out, (uint64_t)value);
    else
        buffer_format(out, "%.15g", value);
}

static void add_line(struct buffer *out, const char *name, const char *suffix, const char *labels,
                     double value)
{
    buffer_add(out, name);
    buffer_add(out, suffix);
    if (*labels != '\0') {
        buffer_add(out, "{");
        buffer_add(out, labels);
        buffer_add(out, "}");
    }
    buffer_add(out, " ");
    add_number(out, value);
    buffer_add(out, "\n");
}

void exposition_add_sample(struct buffer *out, const struct family *family, const char *labels,
                           double value)
{
    add_line(out, family->name, "", labels, value);
}

void exposition_add_histogram(struct buffer *out, const struct family *family, const char *labels,
                              const uint64_t *counts, double sum)
{
    uint64_t total = 0;
    for (size_t i = 0; i <= family->bound_count; i++) {
        total += counts[i];
        buffer_add(out, family->name);
        buffer_add(out, "_bucket{");
        buffer_add(out, labels);
        buffer_add(out, *labels == '\0' ? "le=\"" : ",le=\"");
        add_number(out, i < family->bound_count ? family->bounds[i] : INFINITY);
        buffer_add(out, "\"} ");
        add_count(out, total);
        buffer_add(out, "\n");
    }
    add_line(out, family->name, "_sum", labels, sum);
    add_line(out, family->name, "_count", labels, (double)total);
}
