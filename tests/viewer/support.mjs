/** What the viewer's tests and its benchmark share: the built programs, a scratch folder and Chromium. */

import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const LAPTOP = { width: 1366, height: 768 };

export const scratch = mkdtempSync(join(tmpdir(), 'ra8-viewer-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/**
 * @param {string} program a path, or the name of one of the project's
 * @param {...string} args
 * @returns {string} its standard output
 */
export function run(program, ...args) {
    const path = program.startsWith('ra8') ? join(process.env.RA8_BIN ?? join(ROOT, 'build/bin'), program) : program;
    return execFileSync(path, args, { cwd: scratch, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 });
}

/**
 * @param {string} command
 * @param {string} name of a saved profile in the scratch folder
 * @param {...string} options
 */
export function query(command, name, ...options) {
    return JSON.parse(run('ra8prof', command, `${name}.ra8prof`, '--json', ...options));
}

/**
 * @param {string} name a folder of firmware-samples
 * @returns {string} the image's path
 */
export function buildSample(name) {
    run('make', '-C', join(ROOT, 'firmware-samples'), `OUT=${scratch}`, name);
    return join(scratch, `${name}.elf`);
}

export function launchChromium() {
    const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
        .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)))
        .find(existsSync);
    if (!executablePath) throw new Error('chromium is not on the PATH');
    return chromium.launch({ executablePath, args: ['--disable-gpu'] });
}
