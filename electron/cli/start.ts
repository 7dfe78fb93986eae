#!/usr/bin/env node
import "../engine/agents/process/search-path.ts";
import module from "node:module";
import manifest from "../../package.json" with { type: "json" };
import { findHome } from "../engine/home.ts";

// The command's entry. It loads the rest only on a Node that can run it: an older one would crash midway.
// In a package it runs on Electron's own Node, which trails in number but has all that Skein uses.

const oldest = manifest.engines.node.replace(">=", "");

if (process.versions.electron || process.versions.node.localeCompare(oldest, "en", { numeric: true }) >= 0) {
  module.enableCompileCache(findHome().compiled);
  await import("./main.ts");
} else {
  console.error(
    `skein: Skein needs Node ${oldest} or newer, and this is ${process.versions.node}. Install it from https://nodejs.org.`,
  );
  process.exitCode = 1;
}
