/* XXH3 with a whole secret: with only a seed, some keys collide whatever the seed is. */
#include "sluice/base/table_hash.h"

#include <xxhash.h>

#include "sluice/base.h"

static struct {
    bool is_set;
    uint8_t bytes[TABLE_SECRET_BYTES];
} process_secret;

void table_hash_set_secret(const uint8_t secret[TABLE_SECRET_BYTES])
{
    memcpy(process_secret.bytes, secret, TABLE_SECRET_BYTES);
    process_secret.is_set = true;
}

uint32_t table_hash(const void *bytes, size_t size)
{
    if (!process_secret.is_set)
        return (uint32_t)text_hash(bytes, size);
    return (uint32_t)XXH3_64bits_withSecret(bytes, size, process_secret.bytes, TABLE_SECRET_BYTES);
}
