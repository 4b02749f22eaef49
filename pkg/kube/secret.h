/* Checks tokens and certificates, wherever they came from. */
#ifndef SLUICE_KUBE_SECRET_H
#define SLUICE_KUBE_SECRET_H
#include "sluice/base.h"

/* Whether text can be sent as a header's value. */
bool secret_fits_header(const char *text, struct error *error);
/* Drops the white space around a token, and checks what remains. No message quotes the token. */
bool secret_clean_token(struct buffer *token, struct error *error);
bool secret_check_certificates(const char *text, struct error *error);
#endif
