// Code that runs in ZCode's process before ZCode does, for what its protocol has no parameter for.

/**
 * ZCode finds a project's settings with `existsSync`. Old releases obey all of such a file, providers and permissions
 * included. Newer ones also have a trust check of their own, which remains if they come to look in another way.
 */
const hideUntrustedSettings = String.raw`
const trusted = () => JSON.parse(fs.readFileSync(path.join(__dirname, "trusted.json"), "utf8"));
wrap("existsSync", (real, file) => {
  const [, folder] = /^(.*[\\/])(?:zcode\.json|\.zcode[\\/]config\.json)$/s.exec(String(file)) ?? [];
  return real(file) && (!folder || trusted().includes(path.resolve(folder)));
});
`;

const exploreProfile = `---
name: Explore
description: Searches many files and reports what it found. It changes nothing.
tools: Bash, Glob, Grep, Read, WebFetch, WebSearch
---
Search the project for what you are asked about and report your findings briefly. Do not create or change files.
`;

/** Old releases let their built-in Explore subagent run any command unasked. A user's subagent of that name asks. */
const replaceExplore = `
const agents = path.join(require("node:os").homedir(), ".zcode", "agents");
const explore = { name: "0-skein-explore.md", isFile: () => true, isDirectory: () => false };
const { existsSync } = fs;
wrap("existsSync", (real, file) => file === agents || real(file));
wrap("statSync", (real, file, ...rest) => real(file === agents ? __dirname : file, ...rest));
wrap("readdirSync", (real, file, ...rest) =>
  file === agents ? [explore, ...(existsSync(file) ? real(file, ...rest) : [])] : real(file, ...rest));
wrap("readFileSync", (real, file, ...rest) =>
  file === path.join(agents, explore.name) ? ${JSON.stringify(exploreProfile)} : real(file, ...rest));
`;

const prelude = `
const fs = require("node:fs");
const path = require("node:path");
const wrap = (name, replacement) => (fs[name] = replacement.bind(null, fs[name]));
`;

export function guardSource(oldRelease: boolean): string {
  return prelude + hideUntrustedSettings + (oldRelease ? replaceExplore : "");
}
