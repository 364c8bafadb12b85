site_name: wordvane
site_description: Learn word vectors from your own text, and put them to work
use_directory_urls: false # so that the built pages also open from a folder
exclude_docs: |
  *.py
  __pycache__/

nav:
  - Home: index.md
  - Start:
      - Tutorial: tutorial.md
      - A study of changing meaning: guide-change.md
      - Moving from other tools: moving.md
  - Train:
      - Corpora: corpora.md
      - Tables: tables.md
      - From text to words: tokenizing.md
      - The default model: auto.md
      - Skip-gram and CBOW: models.md
      - GloVe and the baselines: baselines.md
      - Large corpora: scale.md
      - On a cluster: cluster.md
      - On a GPU: gpu.md
      - Systems and containers: platforms.md
  - Use:
      - Vectors and formats: vectors.md
      - Evaluation: evaluation.md
      - Documents: documents.md
      - Classifying: classifying.md
      - Recommendations: recommendations.md
      - Embed a graph: guide-graphs.md
      - Topics and concepts: topics.md
      - Research tools: research.md
      - Pictures and reports: pictures.md
  - Measurements:
      - Every feature: benchmarks-ratios.md
      - Training: benchmarks.md
      - Baselines: benchmarks-baselines.md
      - Reading: benchmarks-reading.md
      - Vectors: benchmarks-vectors.md
      - Experiments: experiments.md
  - Reference:
      - Python: api.md
      - Commands: commands.md
      - The .wv format: wv-format.md
      - Architecture: architecture.md

theme:
  name: readthedocs
  highlightjs: false # Pygments does it, so the pages fetch nothing
  navigation_depth: 2
extra_css: [manual.css]

markdown_extensions:
  - pymdownx.highlight: { noclasses: true }
  - pymdownx.superfences
  - toc: { permalink: true }

hooks: [docs/hooks.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            extensions: ["docs/hooks.py:FenceExamples"]
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            docstring_section_style: list
            docstring_options: { warn_missing_types: false }

validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
