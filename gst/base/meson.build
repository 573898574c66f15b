engine_sources += files(
  'error.c',
  'fft.c',
  'memory.c',
  'options.c',
  'parallel.c',
  'table.c',
  'text-file.c',
  'variant.c',
)
