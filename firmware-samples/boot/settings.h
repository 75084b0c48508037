/* Settings that are kept in flash as text. */
#pragma once

#include <stdbool.h>

struct settings {
    unsigned cutoff_hz, alarm_hz, settle_ms, period_ms, frames;
};

bool settings_load(struct settings *settings);
