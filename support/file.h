/* Files that are held open while they are read. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* Whether it has been written to since `opened` was taken. A file that was replaced or removed has not. */
static inline bool file_changed(int descriptor, const struct stat *opened)
{
    struct stat now;
    return fstat(descriptor, &now) != 0 || now.st_size != opened->st_size ||
           now.st_mtim.tv_sec != opened->st_mtim.tv_sec || now.st_mtim.tv_nsec != opened->st_mtim.tv_nsec;
}
