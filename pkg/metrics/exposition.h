/* Prometheus' text format. */
#ifndef SLUICE_METRICS_EXPOSITION_H
#define SLUICE_METRICS_EXPOSITION_H
#include "families.h"

/* The HELP and TYPE lines. */
void exposition_add_header(struct buffer *out, const struct family *family);
/* The family's labels, without braces. */
void exposition_add_labels(struct buffer *out, const struct family *family,
                           const struct label_values *labels);
/* One line. labels come from exposition_add_labels. */
void exposition_add_sample(struct buffer *out, const struct family *family, const char *labels,
                           double value);
/* counts has one element for each of the family's bounds, and a last for what is above them. */
void exposition_add_histogram(struct buffer *out, const struct family *family, const char *labels,
                              const uint64_t *counts, double sum);
#endif
