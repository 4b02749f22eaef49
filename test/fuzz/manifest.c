/* Files of manifests and CSV traces: rows are within their limits, and findings are printable. */
#include "sluice/manifest.h"

#include "kit/fuzz.h"
#include "sluice/manifest/trace.h"

static void read_rows(struct manifests *manifests, const struct manifest_table *table)
{
    struct vector resources = {0}, rows = {0};
    vector_push(&resources, "example.com/gpu");
    trace_read(manifests, table, &resources, &rows);
    VECTOR_FOR_EACH (const struct trace_row, row, &rows) {
        REQUIRE(!text_is_empty(row->queue) && row->pods > 0 && row->arrival.time >= 0);
        REQUIRE(row->duration >= 0 && row->duration <= TRACE_LONGEST);
        for (size_t i = 0; i < row->requests.count; i++)
            REQUIRE(row->requests.items[i].amount >= 0);
    }
    vector_release(&resources);
    vector_release(&rows);
}

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    struct manifests manifests = {0};
    manifests_parse(&manifests, "-", input, length);
    if (manifests.tables.count == 0)
        manifests_parse(&manifests, "trace.csv", input, length);
    VECTOR_FOR_EACH (const struct manifest_table, table, &manifests.tables)
        read_rows(&manifests, table);
    VECTOR_FOR_EACH (const struct manifest, manifest, &manifests.objects) {
        REQUIRE(manifest_title(arena, manifest)[0] != '\0');
        REQUIRE(manifest_locate(manifest, "spec.a[0].labels[a.b/c]: cause").line <= length + 1);
    }
    findings_sort(&manifests.findings);
    VECTOR_FOR_EACH (const struct finding, finding, &manifests.findings.all) {
        struct buffer line = {0};
        finding_render(&line, finding);
        REQUIRE(fuzz_is_printable(line.data, line.length, ""));
        buffer_release(&line);
    }
    manifests_release(&manifests);
}
