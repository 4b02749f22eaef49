/* The hash of maps and pools, whose keys are often names that tenants choose. */
#ifndef SLUICE_BASE_TABLE_HASH_H
#define SLUICE_BASE_TABLE_HASH_H
#include <stddef.h>
#include <stdint.h>

#define TABLE_SECRET_BYTES 192

/*
 * Mixes random bytes into the hash, so that nobody can work out keys that collide. Every map and
 * pool of the process must be empty. Without a secret their order is the same in each run, which
 * lets a simulation be repeated.
 */
void table_hash_set_secret(const uint8_t secret[TABLE_SECRET_BYTES]);
uint32_t table_hash(const void *bytes, size_t size);
#endif
