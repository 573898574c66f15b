engine_sources += files(
  'gmm-enrolment.c',
  'gmm-scoring.c',
  'method.c',
  'pruning.c',
)
