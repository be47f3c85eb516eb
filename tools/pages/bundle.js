// Bundles the player into the one script that the crate includes. With `--check`, fails if that script is out of date.
// The bundle is committed, so that building mindfield needs nothing but Rust.
import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const [bundle] = buildSync({
  absWorkingDir: import.meta.dirname,
  entryPoints: ["player/main.js"],
  outfile: "generated/player.min.js",
  banner: { js: "// @generated from tools/pages/player by `npm run bundle`. Do not edit." },
  bundle: true,
  minify: true,
  lineLimit: 120,
  format: "esm",
  target: "es2023",
  write: false,
}).outputFiles;

if (!process.argv.includes("--check")) {
  writeFileSync(bundle.path, bundle.text);
} else if (readFileSync(bundle.path, "utf8") !== bundle.text) {
  console.error(`${bundle.path} is out of date: run \`npm run bundle\``);
  process.exitCode = 1;
}
