/* CEL: a refusal has a cause, and only a rule that says so depends on oldSelf. */
#include "../../pkg/schema/cel.h"

#include "kit/fuzz.h"

static const char object[] =
    "{\"a\":\"1h\",\"b\":[1,\"é\",null,{}],\"name\":\"c\",\"count\":-1,\"spec\":{\"a\":true},"
    "\"flavors\":[{\"name\":\"d\",\"resources\":[{\"name\":\"cpu\"}]}],\"coveredResources\":["
    "\"cpu\"]}";

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    (void)length;
    struct patterns patterns = {0};
    struct error error = {0};
    bool uses_old = false;
    const struct cel *rule = cel_parse(arena, input, &patterns, &uses_old, &error);
    REQUIRE(rule != NULL || error.message[0] != '\0');
    const struct json *self = rule == NULL ? NULL : fuzz_tree(arena, object, strlen(object));
    for (const struct json *value = self; value != NULL;
         value = value == self ? self->first : value->next) {
        const struct cel_input with_old = {NULL, value, self, &patterns, arena};
        const struct cel_input without = {NULL, value, NULL, &patterns, arena};
        REQUIRE(cel_holds(rule, &with_old) == cel_holds(rule, &without) || uses_old);
    }
    patterns_release(&patterns);
}
