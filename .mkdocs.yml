site_name: resamplekit
theme: readthedocs
validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn
not_in_nav: /examples/
nav:
  - index.md
  - tutorial.md
  - statistics.md
  - tracing.md
  - intervals.md
  - choosing.md
  - simulation.md
  - groups.md
  - tests.md
  - designs.md
  - surveys.md
  - metrics.md
  - roc.md
  - survival.md
  - models.md
  - effects.md
  - time-series.md
  - recipes.md
  - reporting.md
  - large.md
  - parallel.md
  - files.md
  - migrating.md
  - performance.md
  - architecture.md
  - stream.md
  - reference.md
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
