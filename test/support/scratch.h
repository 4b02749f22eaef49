/* A throwaway working folder for one test. */
#ifndef SLUICE_TEST_SCRATCH_H
#define SLUICE_TEST_SCRATCH_H

/* A checked fixture: makes a new folder the working one, and then deletes it. */
void scratch_enter(void);
void scratch_leave(void);
/* Makes the folder that path names too, one level deep. The file can be run. */
void scratch_write(const char *path, const char *text);
#endif
