import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "electron-vite";

/** The diff viewer imports these only for a highlighter and for themes that Skein does not use. */
const neverLoaded = [
  /^shiki\//,
  "@pierre/theming/themes",
  /^@pierre\/highlights\/themes\/(?!loader$|github-(light|dark)-default$)/,
];

// Only the native modules under `dependencies` stay outside the bundles.
export default defineConfig({
  main: {
    build: {
      // The Node inside Electron, which is older than the one that Skein asks for.
      target: "node24",
      rollupOptions: {
        input: {
          main: "electron/main.ts",
          cli: "electron/cli/start.ts",
          engine: "electron/engine/host/background.ts",
          history: "electron/engine/history/worker.ts",
        },
      },
    },
  },
  preload: {
    // A sandboxed preload script cannot be an ES module.
    build: { rollupOptions: { input: "electron/preload.ts", output: { format: "cjs" } } },
  },
  renderer: {
    root: "renderer",
    plugins: [react(), tailwindcss()],
    worker: { format: "es", rollupOptions: { external: neverLoaded } },
    build: {
      target: "chrome146",
      minify: true,
      chunkSizeWarningLimit: 1000,
      rollupOptions: {
        input: "renderer/index.html",
        external: neverLoaded,
        // One file for all that the start needs, however many lazy parts share it.
        output: { codeSplitting: { groups: [{ name: "app", tags: ["$initial"] }] } },
      },
    },
  },
});
