name: <title>

on: [push, pull_request]

permissions:
  contents: read

jobs:
  physics:
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: <folder>
    env:
      HARNESS_GIT_URL: <url>
      # Name a commit here, so that the harness changes only when you say.
      HARNESS_GIT_REV: <commit>
    steps:
      - uses: actions/checkout@v4<checkout>
      - uses: actions/setup-python@v5
        with:
          python-version: <python>
      - uses: actions/cache@v4
        with:
          key: harness-${{ runner.os }}-${{ hashFiles('<file>') }}
          path: |
            ~/.cargo/bin/harness
            ~/.cargo/.crates.toml
            ~/.cargo/.crates2.json
            ~/.cache/physics-harness
      - name: Install the harness
        run: >-
          cargo install --locked --git "${HARNESS_GIT_URL:?set it in this workflow}"
          ${HARNESS_GIT_REV:+--rev "$HARNESS_GIT_REV"} harness
<installs>      - name: Run the gate
        run: <gate>
      - if: always()
        run: if [ -f reports/summary.md ]; then cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"; fi
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: physics-report
          path: <reports>
