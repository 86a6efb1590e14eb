site_name: napari-fundus
site_description: Find, correct and measure the blood vessels in photographs of the retina
theme: { name: readthedocs, highlightjs: false }
exclude_docs: "*.py"
nav:
  - Tutorial: index.md
  - widgets.md
  - scripting.md
  - command-line.md
  - settings.md
  - files.md
  - cohorts.md
  - method.md
  - measures.md
  - visits.md
  - model-card.md
  - results.md
  - paper.md
  - speed.md
  - contributing.md
