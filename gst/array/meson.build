engine_sources += files(
  'beam-options.c',
  'beam.c',
  'delay-and-sum.c',
  'delay-track.c',
  'gcc-phat.c',
  'interpolation.c',
  'microphones.c',
  'shape.c',
  'tape.c',
)

orc_sources += custom_target(input: 'convert.orc', output: 'convert-orc.c', command: orc_source)
engine_headers += custom_target(input: 'convert.orc', output: 'convert-orc.h', command: orc_header)
