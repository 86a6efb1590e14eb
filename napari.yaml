name: napari-fundus
# napari tells docks apart by either name, so with two names a widget could open twice.
display_name: napari-fundus
categories: [Segmentation, Measurement, Annotation]
contributions:
  commands:
    - id: napari-fundus.segment
      title: Segment retinal vessels
      python_name: napari_fundus.plugin.widgets.segment:segment
    - id: napari-fundus.preprocess
      title: Preprocess a fundus photograph
      python_name: napari_fundus.plugin.widgets.preprocess:preprocess
    - id: napari-fundus.correct
      title: Correct retinal vessels
      python_name: napari_fundus.plugin.widgets.correct:Correct
    - id: napari-fundus.evaluate
      title: Evaluate retinal vessels
      python_name: napari_fundus.plugin.widgets.evaluate:evaluate
    - id: napari-fundus.measure
      title: Measure retinal vessels
      python_name: napari_fundus.plugin.widgets.measure:Measure
    - id: napari-fundus.visits
      title: Compare two visits of one eye
      python_name: napari_fundus.plugin.widgets.visits:CompareVisits
    - id: napari-fundus.calibrate
      title: Calibrate to a fundus camera
      python_name: napari_fundus.plugin.widgets.calibrate:Calibrate
    - id: napari-fundus.batch
      title: Segment a folder of fundus photographs
      python_name: napari_fundus.plugin.widgets.batch:Batch
    - id: napari-fundus.compare
      title: Compare optimisers
      python_name: napari_fundus.plugin.widgets.compare:Compare
    - id: napari-fundus.read
      title: Read DICOM or gzipped PPM
      python_name: napari_fundus.plugin.io:get_reader
    - id: napari-fundus.write
      title: Save a mask as PNG
      python_name: napari_fundus.plugin.io:write_labels
    - id: napari-fundus.retina
      title: Open the sample retina
      python_name: napari_fundus.plugin.io:retina_sample
    - id: napari-fundus.phantom
      title: Open the phantom and its truth
      python_name: napari_fundus.plugin.io:phantom_sample
  widgets:
    - { command: napari-fundus.segment, display_name: Segment }
    - { command: napari-fundus.preprocess, display_name: Preprocess }
    - { command: napari-fundus.correct, display_name: Correct }
    - { command: napari-fundus.evaluate, display_name: Evaluate }
    - { command: napari-fundus.measure, display_name: Measure }
    - { command: napari-fundus.visits, display_name: Compare visits }
    - { command: napari-fundus.calibrate, display_name: Calibrate }
    - { command: napari-fundus.batch, display_name: Batch }
    - { command: napari-fundus.compare, display_name: Compare optimisers }
  menus:
    napari/layers/filter:
      - command: napari-fundus.preprocess
    napari/layers/segment:
      - command: napari-fundus.segment
      - command: napari-fundus.correct
      - command: napari-fundus.calibrate
      - command: napari-fundus.batch
    napari/layers/measure:
      - command: napari-fundus.evaluate
      - command: napari-fundus.measure
      - command: napari-fundus.visits
      - command: napari-fundus.compare
  readers:
    - command: napari-fundus.read
      filename_patterns: ["*.dcm", "*.dicom", "*.ppm.gz", "*.pgm.gz"]
      accepts_directories: false
  writers:
    - command: napari-fundus.write
      display_name: Mask as PNG
      layer_types: [labels]
      filename_extensions: [.png]
  sample_data:
    - { command: napari-fundus.retina, key: retina, display_name: Retina photograph }
    - { command: napari-fundus.phantom, key: phantom, display_name: Phantom with its truth }
