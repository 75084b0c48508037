// Reads exports with other people's libraries, and prints what they made of each file as JSON.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(import.meta.url);

/** @type {Record<string, (bytes: Buffer) => unknown>} */
const readers = {
  /** The errors against speedscope's own schema, or null. */
  schema(bytes) {
    const Ajv = require("ajv");
    const validate = new Ajv({ strict: false }).compile(require("speedscope/dist/release/file-format-schema.json"));
    validate(JSON.parse(bytes.toString()));
    return validate.errors;
  },

  /** The [total, self, name] rows that speedscope shows for a Chrome trace's first lane. */
  async trace(buffer) {
    const { launchChromium } = await import("../viewer/support.mjs");
    const browser = await launchChromium();
    try {
      const page = await browser.newPage({ offline: true });
      await page.goto(pathToFileURL(require.resolve("speedscope/dist/release/index.html")).href);
      await page.setInputFiles('input[type="file"]', { name: "trace.json", mimeType: "application/json", buffer });
      await page.getByText("Sandwich").click();
      await page.waitForSelector("table > tr");
      return await page.$$eval("table > tr", (rows) =>
        rows.map(({ cells }) => [...cells].map((cell) => cell.textContent)),
      );
    } finally {
      await browser.close();
    }
  },

  /** Sample types, and each sample's function names, innermost first, with its values. */
  pprof(bytes) {
    const profile = require("pprof-format").Profile.decode(bytes);
    const text = (/** @type {number} */ index) => profile.stringTable.strings[index];
    const names = new Map(profile.function.map((row) => [row.id, text(row.name)]));
    const places = new Map(profile.location.map((row) => [row.id, names.get(row.line[0].functionId)]));
    return {
      types: profile.sampleType.map((type) => text(type.type)),
      default: text(profile.defaultSampleType),
      samples: profile.sample.map((row) => [row.locationId.map((id) => places.get(id)), row.value.map(Number)]),
    };
  },
};

const [kind, ...paths] = process.argv.slice(2);
console.log(JSON.stringify(await Promise.all(paths.map((path) => readers[kind](readFileSync(path))))));
