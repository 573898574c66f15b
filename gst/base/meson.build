engine_sources += files(
  'error.c',
  'fft.c',
  'memory.c',
  'options.c',
  'parallel.c',
  'text-file.c',
)
