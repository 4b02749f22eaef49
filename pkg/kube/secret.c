/* Checks tokens and certificates, wherever they came from. */
#include "secret.h"

#include <ctype.h>

#include "sluice/x509.h"

bool secret_fits_header(const char *text, struct error *error)
{
    for (; *text != '\0'; text++)
        if (iscntrl((unsigned char)*text))
            return error_set(error, "holds a line break or another control character");
    return true;
}

bool secret_clean_token(struct buffer *token, struct error *error)
{
    const char *start = buffer_text(token);
    size_t length = token->length;
    while (length > 0 && isspace((unsigned char)start[length - 1]))
        length--;
    for (; length > 0 && isspace((unsigned char)*start); length--)
        start++;
    if (length == 0)
        return error_set(error, "holds no token");
    if (memchr(start, '\0', length) != NULL)
        return error_set(error, "holds a NUL byte");
    memmove(token->data, start, length);
    token->data[length] = '\0';
    token->length = length;
    return secret_fits_header(token->data, error);
}

bool secret_check_certificates(const char *text, struct error *error)
{
    int64_t not_before, not_after;
    return x509_validity(text, &not_before, &not_after, error);
}
