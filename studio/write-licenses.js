/** The export holds other people's code and a font, whose licences ask that their notices go with them. */

import { readdirSync, readFileSync, writeFileSync } from "node:fs";

const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
const namesByText = new Map();
for (const [folder, { dev, optional, devOptional }] of Object.entries(packages)) {
  if (!folder || dev || optional || devOptional) continue;
  const file = readdirSync(folder)
    .sort()
    .find((name) => /^licen[cs]e/i.test(name));
  if (!file) continue;
  const text = readFileSync(`${folder}/${file}`, "utf8").replaceAll("\r", "").trim();
  namesByText.set(text, [...(namesByText.get(text) ?? []), folder.split("node_modules/").at(-1)]);
}
const notices = [...namesByText].map(([text, names]) => `== ${names.join(", ")}\n\n${text}\n`);
writeFileSync("out/licenses.txt", notices.join("\n"));
