/* A read-only Model Context Protocol server: JSON-RPC, a message to a line. */
#pragma once

#include <stdio.h>

/* Returns when the input ends or the output fails. */
void mcp_serve(FILE *in, FILE *out);
