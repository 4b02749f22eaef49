/* Kubernetes' and Kueue's objects, typed: decoding, defaults and validation. */
#ifndef SLUICE_API_H
#define SLUICE_API_H
#include "sluice/api/directives.h"
#include "sluice/api/job.h"
#include "sluice/api/names.h"
#include "sluice/api/object.h"
#include "sluice/api/queues.h"
#include "sluice/api/report.h"
#include "sluice/api/request.h"
#include "sluice/api/workload.h"
#endif
