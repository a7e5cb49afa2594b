# A tag such as v0.2.0 makes a release with the studio and a program for each system, and publishes the studio as the
# repository's page. Pages must be set to deploy from GitHub Actions, and its environment to accept tags.
name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        # The older Ubuntu, so that the program runs with older C libraries.
        os: [ubuntu-22.04, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: .ci/package
      - uses: actions/upload-artifact@v4
        with:
          name: v6hit-${{ matrix.os }}
          path: target/dist

  release:
    needs: package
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
      - run: mkdir site && cp v6hit-studio.html site/index.html
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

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
