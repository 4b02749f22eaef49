/* Artifacts: a name that passes stays under its folder, and comes back from a job's list of them.
 */
#include "../../pkg/executor/matches.h"
#include "../../pkg/relay/index.h"
#include "kit/fuzz.h"
#include "sluice/store/files.h"

FUZZ_TREES;

static bool climbs(struct arena *arena, const char *name)
{
    return name[0] == '/' || strstr(arena_format(arena, "/%s/", name), "/../") != NULL;
}

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    struct error error;
    struct runner_news news;
    if (index_read(arena, input, length, &news))
        REQUIRE(news.log_bytes >= 0 && news.artifact_bytes >= 0);
    REQUIRE(!glob_check(input, &error) || !climbs(arena, input));

    struct index index = {0};
    if (index_open_file(&index, input, false, &error)) {
        REQUIRE(!climbs(arena, input) && fuzz_is_printable(input, strlen(input), ""));
        struct buffer text = {0};
        index_add_bytes(&index, (const uint8_t *)input, length);
        index_close_file(&index);
        index_write(&index, &(struct runner_news){.message = input}, &text);
        REQUIRE(index_read(arena, text.data, text.length, &news));
        REQUIRE(news.artifact_count == 1 && news.artifact_bytes == (int64_t)length);
        const struct json *list = json_get(fuzz_tree(arena, text.data, text.length), "artifacts");
        REQUIRE_SAME(json_text(json_get(json_first(list), "name")), input);
        buffer_release(&text);
    }
    index_release(&index);
}
