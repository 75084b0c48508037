#include "prof/query/request.h"

const char *const metric_names[] = {"instructions", "cycles", "time"};
const char *const grouping_names[] = {"", "function", "inline", "line", "file", "library", "image", "track"};
