engine_sources += files(
  'catalogue.c',
  'convolution.c',
  'graph-cache.c',
  'quantised-matrix.c',
)

onnx_format = []
if onnx_dep.found()
  onnx_format = custom_target(input: 'onnx-format.proto',
    output: ['onnx-format.pb-c.c', 'onnx-format.pb-c.h'],
    command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@',
      '--c_out=@OUTDIR@', '@INPUT@'])
  engine_headers += onnx_format[1]
  engine_sources += files(
    'graph-reader.c',
    'graph-writer.c',
    'onnx.c',
    'quantise-campplus.c',
    'quantise-pyannet.c',
    'quantiser.c',
  )
else
  engine_sources += files('onnx-absent.c')
endif
