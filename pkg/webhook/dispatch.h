/* From a request to the rules of its kind. */
#ifndef SLUICE_WEBHOOK_DISPATCH_H
#define SLUICE_WEBHOOK_DISPATCH_H
#include "verdict.h"

/* verdict has its view and arena. Afterwards its versions hold only their JSON. */
void dispatch_request(struct verdict *verdict, enum webhook_phase phase,
                      const struct json *request);
#endif
