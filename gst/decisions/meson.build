engine_sources += files(
  'calibration.c',
  'decision.c',
  'direction-log.c',
  'fusion.c',
  'windows.c',
)
