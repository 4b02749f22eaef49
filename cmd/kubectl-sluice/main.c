/* The kubectl plugin. */
#include "sluice/cli.h"

#ifndef SLUICE_VERSION
#define SLUICE_VERSION "unknown"
#endif

int main(int count, char **arguments)
{
    return cli_main(count, arguments, SLUICE_VERSION);
}
