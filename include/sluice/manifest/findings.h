/* What is wrong in users' files, each with its file and line. */
#ifndef SLUICE_MANIFEST_FINDINGS_H
#define SLUICE_MANIFEST_FINDINGS_H
#include "sluice/json.h"

enum severity { SEVERITY_WARNING, SEVERITY_ERROR };

struct origin {
    const char *file;
    uint32_t line; /* 0: the file as a whole */
};

struct finding {
    struct origin origin;
    enum severity severity;
    const char *object; /* "ClusterQueue team-a", or NULL */
    const char *message;
};

/* A zeroed one is empty. */
struct findings {
    struct arena arena;
    struct vector all;
    struct map by_text;
    size_t errors, warnings;
};

/* Borrows origin.file, and copies the rest. The same text at the same place is kept once. */
void findings_add(struct findings *findings, enum severity severity, struct origin origin,
                  const char *object, const char *format, ...) PRINTF_LIKE(5, 6);
/* By file and line. */
void findings_sort(struct findings *findings);
/* Appends "FILE:LINE: error: OBJECT: MESSAGE", safe for a terminal, without a newline. */
void finding_render(struct buffer *out, const struct finding *finding);
void findings_encode(const struct findings *findings, struct json *array);
void findings_release(struct findings *findings);
#endif
