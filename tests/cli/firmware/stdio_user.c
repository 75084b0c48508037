/* The C library's streams over semihosting. If its input says "files", it also uses the host's files. */
#include "runtime.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __PICOLIBC__
#include <picotls.h>
#endif

/* newlib's start files would have called this; picolibc has no such thing. */
void initialise_monitor_handles(void) __attribute__((weak));

/* newlib's exit calls this. */
void _fini(void)
{
}

static void use_files(void)
{
    char text[32] = "";
    FILE *file = fopen("in/given.txt", "r");
    CHECK(file && fseek(file, -6, SEEK_END) == 0 && fgets(text, sizeof text, file) && fclose(file) == 0);

    file = fopen("made.txt", "w");
    CHECK(file && fprintf(file, "got %s", text) > 0 && fclose(file) == 0);
    file = fopen("made.txt", "a");
    CHECK(file && fputs("more", file) >= 0 && fclose(file) == 0);

    CHECK(remove("in/given.txt") == 0);
    CHECK(!fopen("in/given.txt", "r") && errno == ENOENT);
}

int main(void)
{
#ifdef __PICOLIBC__
    static uint64_t thread_storage[8]; /* for errno */
    _set_tls(thread_storage);
#endif
    if (initialise_monitor_handles)
        initialise_monitor_handles();
    char line[32] = "";
    CHECK(fgets(line, sizeof line, stdin));
    if (strcmp(line, "files\n") == 0)
        use_files();
    (void)printf("read %s", line);
    (void)fputs("to stderr\n", stderr);
    exit(42);
}
