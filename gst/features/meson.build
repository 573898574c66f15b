samples_orc_header = custom_target(input: 'samples.orc', output: 'samples-orc.h', command: orc_header)
engine_headers += samples_orc_header
orc_sources += custom_target(input: 'samples.orc', output: 'samples-orc.c', command: orc_source)

engine_sources += files(
  'analyser.c',
  'clipping.c',
  'feature-options.c',
  'front-end.c',
  'normaliser.c',
  'rows.c',
  'speech-detector.c',
  'speech-detector-weights.c',
)
