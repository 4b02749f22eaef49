/* Durations and times, also as traces write them: each prints as text that reads the same. */
#include "kit/fuzz.h"
#include "sluice/manifest/trace.h"

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    (void)arena, (void)length;
    struct error error;
    struct moment moment;
    struct time_text text;
    int64_t value, again;
    if (duration_parse(input, &value, &error)) {
        text = duration_format(value);
        REQUIRE(duration_parse(text.text, &again, &error) && again == value);
    }
    if (time_parse(input, &value)) {
        text = time_format_micro(value);
        REQUIRE(time_parse(text.text, &again) && again == value - value % 1000);
        text = time_format(value);
        REQUIRE(time_parse(text.text, &again) && again == value - value % SECOND);
    }
    if (trace_parse_duration(input, &value, &error))
        REQUIRE(value >= 0 && value <= TRACE_LONGEST);
    if (trace_parse_moment(input, &moment, &error))
        REQUIRE(moment.time >= 0);
}
