/* Quantities: each one prints as text that reads as the same value. */
#include "sluice/api/quantity.h"
#include "kit/fuzz.h"

void fuzz_one(struct arena *arena, const char *input, size_t length)
{
    (void)arena, (void)length;
    static const char *const resources[] = {"cpu", "memory"};
    struct error error;
    quantity value, again;
    if (!quantity_parse(input, &value, &error))
        return;
    REQUIRE(value >= -QUANTITY_MAX && value <= QUANTITY_MAX);
    for (size_t i = 0; i < ARRAY_LENGTH(resources); i++) {
        struct quantity_text text = quantity_format(value, resources[i]);
        REQUIRE(quantity_parse(text.text, &again, &error) && again == value);
    }
    REQUIRE(quantity_times(value, 1) == value && quantity_multiply(value, QUANTITY_ONE) == value);
    REQUIRE(quantity_times(value, INT32_MAX) <= QUANTITY_HUGE);
    REQUIRE(quantity_multiply(value, value) >= 0);
}
