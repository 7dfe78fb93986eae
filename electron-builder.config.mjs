// Read by `npm run package`. See docs/install.md.
const { SKEIN_UPDATE_URL: updateUrl, SKEIN_RELEASE_DIR: output = "release" } = process.env;

export default {
  appId: "app.skein.desktop",
  copyright: "The Skein contributors",
  directories: { output, buildResources: "resources" },
  artifactName: "skein-${version}-${os}-${arch}.${ext}",
  icon: "resources/icon.png",
  // All else is bundled into `out`. electron-builder adds the native modules under `dependencies`.
  files: ["out", "resources/icon.png", "LICENSE", "!node_modules/better-sqlite3/{deps,src}"],
  extraResources: [{ from: "resources/bin", to: "bin" }],
  // The command, the background engine and the worker threads are plain Node programs that load plain files.
  asar: false,
  // Every native module ships prebuilt files that Electron can load.
  npmRebuild: false,
  electronLanguages: ["en-US", "en"],
  // ZCode, the command and the watchdog run on the app's own runtime.
  electronFuses: { runAsNode: true, resetAdHocDarwinSignature: true },
  extraMetadata: updateUrl ? { updateUrl } : {},
  publish: null,
  // The name `skein` is the command's.
  linux: { target: "dir", executableName: "skein-app", category: "Development" },
  mac: { target: "dmg", category: "public.app-category.developer-tools" },
  win: { target: "nsis" },
  nsis: { oneClick: true, perMachine: false, deleteAppDataOnUninstall: false },
};
