name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  package:
    needs: test
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, targets: --linux dir AppImage }
          - { os: macos-latest, targets: --mac dmg }
          - { os: macos-15-intel, targets: --mac dmg }
          - { os: windows-latest, targets: --win nsis }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - name: Check that the tag is the version
        run: test "v$(node -p 'require("./package.json").version')" = "$GITHUB_REF_NAME"
      - run: npm run package -- ${{ matrix.targets }}
        env:
          SKEIN_UPDATE_URL: ${{ github.api_url }}/repos/${{ github.repository }}/releases/latest
      - uses: actions/upload-artifact@v4
        with:
          name: package-${{ matrix.os }}
          if-no-files-found: error
          path: |
            release/*.deb
            release/*.AppImage
            release/*.dmg
            release/*.exe

  publish:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: package-*
          path: release
          merge-multiple: true
      - name: Publish, with the newest section of the changelog as its notes
        run: |
          awk '/^## /{ sections++; next } sections == 1' CHANGELOG.md > notes.md
          gh release create "$GITHUB_REF_NAME" release/* --verify-tag --notes-file notes.md
        env:
          GH_TOKEN: ${{ github.token }}
