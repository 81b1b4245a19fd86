# Three jobs share the harnesses, and a fourth passes only if all of them were proved.
# Replace OWNER/membound@REVISION with the repository and the commit that you use.
name: membound
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read

jobs:
  part:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        index: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - id: membound
        uses: OWNER/membound@REVISION
        with:
          args: --workspace --coverage
          partition: ${{ matrix.index }}/3
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: membound-part-${{ matrix.index }}
          path: ${{ steps.membound.outputs.reports }}/report.json

  membound:
    needs: part
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: membound-part-*
          path: parts
      - id: membound
        uses: OWNER/membound@REVISION
        with:
          merge: parts
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: membound
          path: ${{ steps.membound.outputs.reports }}
