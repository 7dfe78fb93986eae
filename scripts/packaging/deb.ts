import { chmodSync, cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { output, root, run } from "../setup/shell.ts";

const depends = [
  "git (>= 1:2.39)",
  "libgtk-3-0 | libgtk-3-0t64",
  "libasound2t64 | libasound2",
  "libnss3, libgbm1, libxss1, libxtst6, libnotify4, xdg-utils",
];

/** electron-builder's own target for this needs a packer that it downloads. Debian's is already there. */
export function makeDeb(release: string): void {
  const { version, description, author } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const architecture = output(["dpkg", "--print-architecture"])!.trim();
  const tree = join(release, "deb");
  const place = (path: string): string => (mkdirSync(dirname(join(tree, path)), { recursive: true }), join(tree, path));
  rmSync(tree, { recursive: true, force: true });
  const files = {
    "opt/skein": join(release, process.arch === "x64" ? "linux-unpacked" : `linux-${process.arch}-unpacked`),
    "usr/share/applications/skein.desktop": join(root, "resources/skein.desktop"),
    "usr/share/pixmaps/skein.png": join(root, "resources/icon.png"),
    "usr/share/icons/hicolor/scalable/apps/skein.svg": join(root, "resources/icon.svg"),
    "usr/share/doc/skein/copyright": join(root, "LICENSE"),
  };
  for (const [path, from] of Object.entries(files))
    cpSync(from, place(path), { recursive: true, verbatimSymlinks: true });
  symlinkSync("../../opt/skein/resources/bin/skein", place("usr/bin/skein"));

  const control = {
    Package: "skein",
    Version: version,
    Architecture: architecture,
    Maintainer: author,
    Section: "devel",
    Priority: "optional",
    "Installed-Size": Number.parseInt(output(["du", "-sk", tree])!),
    Depends: depends.join(", "),
    Description: description,
  };
  writeFileSync(
    place("DEBIAN/control"),
    Object.entries(control)
      .map(([name, value]) => `${name}: ${value}\n`)
      .join(""),
  );
  run(["chmod", "-R", "u=rwX,go=rX", tree]);
  // Chromium's sandbox needs this where a user may not make namespaces, as on Ubuntu.
  chmodSync(place("opt/skein/chrome-sandbox"), 0o4755);
  const compression = `-Z${process.env.SKEIN_DEB_COMPRESSION ?? "xz"}`;
  const deb = join(release, `skein_${version}_${architecture}.deb`);
  run(["dpkg-deb", "--root-owner-group", compression, "--build", tree, deb]);
  rmSync(tree, { recursive: true });
}
