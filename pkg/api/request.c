/* The names of HTTP methods. */
#include "sluice/api/request.h"

const char *method_name(enum method method)
{
    static const char *const names[] = {[METHOD_GET] = "GET",
                                        [METHOD_POST] = "POST",
                                        [METHOD_PATCH] = "PATCH",
                                        [METHOD_DELETE] = "DELETE"};
    return names[method];
}
