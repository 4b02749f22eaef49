/* Memory, text, containers, errors, time and logging. */
#ifndef SLUICE_BASE_H
#define SLUICE_BASE_H
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "sluice/base/alloc.h"
#include "sluice/base/containers.h"
#include "sluice/base/log.h"
#include "sluice/base/pool.h"
#include "sluice/base/text.h"
#include "sluice/base/time.h"
#endif
