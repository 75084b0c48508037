/* What follows a run: the files, the reports and the exit status. */
#pragma once

#include "emu/cli/session.h"

int ending_conclude(struct session *session, const struct machine_stop *stop);
