# A tag such as v0.2.0 makes a release with the studio and a program for each system, and publishes the studio as the
# repository's page. Pages must be set to deploy from GitHub Actions, and its environment to accept tags.
name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: read

jobs:
  program:
    strategy:
      matrix:
        include:
          - { os: windows-latest, target: x86_64-pc-windows-msvc, name: windows }
          - { os: macos-latest, target: aarch64-apple-darwin, name: macos-apple }
          - { os: macos-latest, target: x86_64-apple-darwin, name: macos-intel }
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl, name: linux }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      NAME: v6hit-${{ matrix.name }}
      # Players should not have to install Visual C++'s runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup target add "$TARGET"
      - run: cargo install --locked --path . --target "$TARGET" --root built
      - name: Check that it runs
        if: matrix.name != 'macos-intel'
        run: built/bin/v6hit diff example:rooms
      - name: Pack it
        run: |
          mkdir "$NAME" dist
          cp -r built/bin/* README.md LICENSE docs "$NAME"
          if [ "$RUNNER_OS" = Windows ]; then 7z a "dist/$NAME.zip" "$NAME"; else tar czf "dist/$NAME.tar.gz" "$NAME"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: v6hit-${{ matrix.name }}
          path: dist

  studio:
    runs-on: ubuntu-latest
    env:
      CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup update stable && rustup target add wasm32-unknown-unknown
      - run: .ci/studio
      - uses: actions/upload-artifact@v4
        with:
          name: v6hit-studio
          path: target/studio/v6hit-studio.html
      - run: mkdir site && cp target/studio/v6hit-studio.html site/index.html
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  release:
    needs: [program, studio]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: v6hit-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes v6hit-*
        env:
          GH_TOKEN: ${{ github.token }}

  page:
    needs: release
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
