name: Physics

on: [push, pull_request]

permissions:
  contents: read

jobs:
  physics:
    runs-on: ubuntu-latest
    env:
      # Add `--tag` or `--rev` to the install below, so that the harness changes only when you say.
      HARNESS_GIT_URL: SOURCE_URL
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          key: harness-${{ runner.os }}-${{ hashFiles('.github/workflows/physics.yml') }}
          path: |
            ~/.cargo/bin/harness
            ~/.cargo/.crates.toml
            ~/.cargo/.crates2.json
            ~/.cache/physics-harness
      - run: cargo install --locked --git "$HARNESS_GIT_URL" harness
      # engines
      - run: harness
      - if: always()
        run: cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: physics-report
          path: reports
