/* The code that protoc-c makes of executor.proto. */
#include <executor.pb-c.c> // NOLINT(bugprone-suspicious-include): it is built, not committed.
