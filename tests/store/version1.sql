-- A profile in format version 1, which every later release must open whole. Never edit it.
-- The counts are all different, so that a column read into the wrong field shows.
PRAGMA application_id = 1380005968;
PRAGMA user_version = 1;

CREATE TABLE run (id INTEGER PRIMARY KEY, tool_version TEXT, mode TEXT, device TEXT, stop_reason TEXT,
    exit_status INTEGER, instructions INTEGER, cycles INTEGER, ticks INTEGER, wait_ticks INTEGER, sleep_ticks
    INTEGER, start_ticks INTEGER, core_count INTEGER, samples_exact INTEGER, tree_capped INTEGER,
    phases_capped INTEGER, battery_millivolts INTEGER);
INSERT INTO run VALUES (0, '0.1.0', 'full', 'RA8D2', 'exited', -3, 107, 108, 109, 110, 111, 112, 2, 1, 1, 1,
    117);

CREATE TABLE images (id INTEGER PRIMARY KEY, path TEXT, modified INTEGER, has_fpu INTEGER);
INSERT INTO images VALUES (0, 'app.elf', 120, 1);

CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT, library TEXT, producer TEXT);
INSERT INTO files VALUES (0, 'main.c', 'app', 'GNU C17 -O2');

CREATE TABLE functions (id INTEGER PRIMARY KEY, name TEXT, symbol TEXT, library TEXT, address INTEGER, size
    INTEGER, image INTEGER REFERENCES images, file INTEGER REFERENCES files, line INTEGER, calls INTEGER,
    self_instructions INTEGER, self_cycles INTEGER, self_ticks INTEGER, inclusive_instructions INTEGER,
    inclusive_cycles INTEGER, inclusive_ticks INTEGER, wait_ticks INTEGER, sleep_ticks INTEGER);
INSERT INTO functions VALUES (0, 'main', 'main', 'app', 130, 131, 0, 0, 134, 135, 136, 137, 138, 139, 140,
    141, 142, 143);
INSERT INTO functions VALUES (1, 'it''s(int)', '_Z3itsi', '', 148, 149, NULL, NULL, 152, 153, 154, 155, 156,
    157, 158, 159, 160, 161);

CREATE TABLE per_call (id INTEGER PRIMARY KEY, function INTEGER REFERENCES functions, instructions_count
    INTEGER, instructions_sum INTEGER, instructions_min INTEGER, instructions_p99 INTEGER, instructions_max
    INTEGER, instructions_max_at INTEGER, cycles_count INTEGER, cycles_sum INTEGER, cycles_min INTEGER,
    cycles_p99 INTEGER, cycles_max INTEGER, cycles_max_at INTEGER, ticks_count INTEGER, ticks_sum INTEGER,
    ticks_min INTEGER, ticks_p99 INTEGER, ticks_max INTEGER, ticks_max_at INTEGER);
INSERT INTO per_call VALUES (0, 1, 163, 164, 165, 166, 167, 168, 169, 170, 171, 172, 173, 174, 175, 176, 177,
    178, 179, 180);

CREATE TABLE tracks (id INTEGER PRIMARY KEY, name TEXT, event TEXT, kind INTEGER, core INTEGER, exception
    INTEGER, root INTEGER REFERENCES nodes, idle_thread INTEGER, instructions INTEGER, cycles INTEGER, ticks
    INTEGER, wait_ticks INTEGER, sleep_ticks INTEGER, activations INTEGER, run_count INTEGER, run_sum INTEGER,
    run_min INTEGER, run_p99 INTEGER, run_max INTEGER, run_max_at INTEGER, latency_count INTEGER, latency_sum
    INTEGER, latency_min INTEGER, latency_p99 INTEGER, latency_max INTEGER, latency_max_at INTEGER,
    max_nesting INTEGER, stack_top INTEGER, stack_lowest INTEGER, stack_limit INTEGER, stack_node INTEGER
    REFERENCES nodes);
INSERT INTO tracks VALUES (0, 'start-up', '', 0, 0, 186, 0, 0, 189, 190, 191, 192, 193, 194, 195, 196, 197,
    198, 199, 200, 201, 202, 203, 204, 205, 206, 207, 208, 209, 210, 2);
INSERT INTO tracks VALUES (1, 'isr (core 1)', 'SCI0_RXI', 2, 1, 217, 3, 1, 220, 221, 222, 223, 224, 225, 226,
    227, 228, 229, 230, 231, 232, 233, 234, 235, 236, 237, 238, 239, 240, 241, NULL);

CREATE TABLE nodes (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES nodes, function INTEGER REFERENCES
    functions, track INTEGER REFERENCES tracks, calls INTEGER, self_instructions INTEGER, self_cycles INTEGER,
    self_ticks INTEGER, wait_ticks INTEGER, sleep_ticks INTEGER);
INSERT INTO nodes VALUES (0, NULL, NULL, 0, 247, 248, 249, 250, 251, 252);
INSERT INTO nodes VALUES (1, 0, 0, 0, 257, 258, 259, 260, 261, 262);
INSERT INTO nodes VALUES (2, 1, 1, 0, 267, 268, 269, 270, 271, 272);
INSERT INTO nodes VALUES (3, NULL, NULL, 1, 277, 278, 279, 280, 281, 282);
INSERT INTO nodes VALUES (4, 3, 1, 1, 287, 288, 289, 290, 291, 292);

CREATE TABLE samples (id INTEGER PRIMARY KEY, node INTEGER REFERENCES nodes, start_ticks INTEGER, instructions
    INTEGER, cycles INTEGER, ticks INTEGER, wait_ticks INTEGER, sleep_ticks INTEGER);
INSERT INTO samples VALUES (0, 1, 295, 296, 297, 298, 299, 300);
INSERT INTO samples VALUES (1, 2, 303, 304, 305, 306, 307, 308);
INSERT INTO samples VALUES (2, 4, 0, 312, 313, 314, 315, 316);

CREATE TABLE phases (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES phases, function INTEGER REFERENCES
    functions, calls INTEGER, start_ticks INTEGER, instructions INTEGER, cycles INTEGER, ticks INTEGER,
    wait_ticks INTEGER, sleep_ticks INTEGER, finished INTEGER, partial INTEGER);
INSERT INTO phases VALUES (0, NULL, 0, 320, 321, 322, 323, 324, 325, 326, 0, 1);
INSERT INTO phases VALUES (1, 0, 1, 332, 333, 334, 335, 336, 337, 338, 1, 0);

CREATE TABLE inlines (id INTEGER PRIMARY KEY, name TEXT, parent INTEGER REFERENCES inlines, function INTEGER
    REFERENCES functions, file INTEGER REFERENCES files, line INTEGER, call_file INTEGER REFERENCES files,
    call_line INTEGER, self_instructions INTEGER, self_cycles INTEGER, self_ticks INTEGER);
INSERT INTO inlines VALUES (0, 'outer', NULL, 0, 0, 346, 0, 348, 349, 350, 351);
INSERT INTO inlines VALUES (1, 'inner', 0, 0, 0, 354, 0, 356, 500, 501, 502);

CREATE TABLE instructions (id INTEGER PRIMARY KEY, address INTEGER, function INTEGER REFERENCES functions,
    inlined INTEGER REFERENCES inlines, file INTEGER REFERENCES files, line INTEGER, text TEXT, instructions
    INTEGER, cycles INTEGER, ticks INTEGER);
INSERT INTO instructions VALUES (0, 358, 0, NULL, 0, 362, 'nop', 364, 365, 366);
INSERT INTO instructions VALUES (1, 368, 0, 1, 0, 372, 'bx lr', 374, 375, 376);

CREATE TABLE lines (id INTEGER PRIMARY KEY, file INTEGER REFERENCES files, line INTEGER, runs INTEGER,
    instructions INTEGER, cycles INTEGER, ticks INTEGER);
INSERT INTO lines VALUES (0, 0, 379, 380, 381, 382, 383);

CREATE TABLE unrun_lines (id INTEGER PRIMARY KEY, file INTEGER REFERENCES files, line INTEGER);
INSERT INTO unrun_lines VALUES (0, 0, 384);

CREATE TABLE waits (id INTEGER PRIMARY KEY, kind INTEGER, address INTEGER, function INTEGER REFERENCES
    functions, file INTEGER REFERENCES files, line INTEGER, track INTEGER REFERENCES tracks, watched INTEGER,
    watched_name TEXT, episodes INTEGER, longest_ticks INTEGER, instructions INTEGER, cycles INTEGER, ticks
    INTEGER);
INSERT INTO waits VALUES (0, 4, 386, 0, 0, 389, 0, 391, 'SYSTEM.OSCSF', 393, 394, 395, 396, 397);

CREATE TABLE masked_spans (id INTEGER PRIMARY KEY, node INTEGER REFERENCES nodes, address INTEGER, file
    INTEGER REFERENCES files, line INTEGER, base_priority INTEGER, start_ticks INTEGER, ticks INTEGER);
INSERT INTO masked_spans VALUES (0, 2, 400, 0, 402, 403, 404, 405);

CREATE TABLE heaps (id INTEGER PRIMARY KEY, name TEXT, allocations INTEGER, frees INTEGER, failures INTEGER,
    bytes INTEGER, peak_bytes INTEGER, peak_at INTEGER, live_blocks INTEGER, live_bytes INTEGER);
INSERT INTO heaps VALUES (0, 'malloc', 408, 409, 410, 411, 412, 413, 414, 415);

CREATE TABLE heap_sites (id INTEGER PRIMARY KEY, heap INTEGER REFERENCES heaps, function INTEGER REFERENCES
    functions, address INTEGER, file INTEGER REFERENCES files, line INTEGER, allocations INTEGER, frees
    INTEGER, bytes INTEGER, peak_bytes INTEGER, live_blocks INTEGER, live_bytes INTEGER);
INSERT INTO heap_sites VALUES (0, 0, 0, 419, 0, 421, 422, 423, 424, 425, 426, 427);

CREATE TABLE regions (id INTEGER PRIMARY KEY, name TEXT, parent INTEGER REFERENCES regions, file INTEGER
    REFERENCES files, line INTEGER, instructions_count INTEGER, instructions_sum INTEGER, instructions_min
    INTEGER, instructions_p99 INTEGER, instructions_max INTEGER, instructions_max_at INTEGER, cycles_count
    INTEGER, cycles_sum INTEGER, cycles_min INTEGER, cycles_p99 INTEGER, cycles_max INTEGER, cycles_max_at
    INTEGER, ticks_count INTEGER, ticks_sum INTEGER, ticks_min INTEGER, ticks_p99 INTEGER, ticks_max INTEGER,
    ticks_max_at INTEGER);
INSERT INTO regions VALUES (0, 'frame', 1, 0, 432, 433, 434, 435, 436, 437, 438, 439, 440, 441, 442, 443, 444,
    445, 446, 447, 448, 449, 450);
INSERT INTO regions VALUES (1, 'loop', NULL, 0, 455, 456, 457, 458, 459, 460, 461, 462, 463, 464, 465, 466,
    467, 468, 469, 470, 471, 472, 473);

CREATE TABLE power_states (id INTEGER PRIMARY KEY, core INTEGER, mode INTEGER, hz INTEGER, ticks INTEGER,
    nanoamps INTEGER);
INSERT INTO power_states VALUES (0, 1, 4, 9223372036854775807, 478, -1);

CREATE TABLE points (id INTEGER PRIMARY KEY, kind INTEGER, owner INTEGER, ticks INTEGER, value INTEGER);
INSERT INTO points VALUES (0, 1, 0, 483, -5);
INSERT INTO points VALUES (1, 4, 1, 488, 489);

CREATE TABLE markers (id INTEGER PRIMARY KEY, kind INTEGER, start_ticks INTEGER, ticks INTEGER, text TEXT);
INSERT INTO markers VALUES (0, 4, 492, 493, 'divide by zero');

CREATE TABLE notes (id INTEGER PRIMARY KEY, topic TEXT, text TEXT);
INSERT INTO notes VALUES (0, 'device', 'assumed');
