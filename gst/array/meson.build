engine_sources += files(
  'adaptive-beam.c',
  'azimuth.c',
  'beam-options.c',
  'beam.c',
  'delay-and-sum.c',
  'delay-track.c',
  'gcc-phat.c',
  'health.c',
  'interpolation.c',
  'locator.c',
  'median.c',
  'microphones.c',
  'shape.c',
  'spectra.c',
  'tape.c',
)

orc_sources += custom_target(input: 'convert.orc', output: 'convert-orc.c', command: orc_source)
engine_headers += custom_target(input: 'convert.orc', output: 'convert-orc.h', command: orc_header)
