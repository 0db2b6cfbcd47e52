site_name: resamplekit
theme: readthedocs
validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn
not_in_nav: /examples/
nav:
  - Start:
      - Home: index.md
      - Tutorial: tutorial.md
      - I have ... and I want ...: finding.md
      - Coming from R or SciPy: migrating.md
      - Glossary: glossary.md
  - Guide:
      - Statistics and data: statistics.md
      - Choosing an interval: choosing.md
      - Intervals and their formulas: intervals.md
      - Comparing groups: groups.md
      - Hypothesis tests: tests.md
      - Strata, clusters and schemes: designs.md
      - Surveys: surveys.md
      - Metrics: metrics.md
      - ROC analysis: roc.md
      - Survival: survival.md
      - Regression models: models.md
      - Time series and prediction: time-series.md
      - Simulation studies: simulation.md
      - Tables, text and figures: reporting.md
      - How your function is traced: tracing.md
      - Counts and large data: large.md
      - Long runs: parallel.md
      - Saved results and checkpoints: files.md
  - Recipes:
      - Common analyses: recipes.md
      - Adjusted effects and missing data: effects.md
  - Reference:
      - Top level (rk): reference/resamplekit.md
      - Intervals (rk.ci): reference/ci.md
      - Built-in statistics (rk.stats): reference/stats.md
      - Metrics (rk.metrics): reference/metrics.md
      - ROC analysis (rk.roc): reference/roc.md
      - Models (rk.models): reference/models.md
      - Schemes (rk.schemes): reference/schemes.md
      - Fast statistics (rk.statistic): reference/statistic.md
      - Tables and text (rk.report): reference/report.md
      - Figures (rk.plot): reference/plot.md
  - Development:
      - Architecture: architecture.md
      - The random stream: stream.md
      - Speed and memory: performance.md
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            heading_level: 3
